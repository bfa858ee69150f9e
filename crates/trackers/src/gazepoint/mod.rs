//! Gazepoint trackers, through the Open Gaze server in Gazepoint Control.

mod calibration;
mod element;
mod link;
mod record;

use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use self::link::GazepointLink;
use crate::TrackerError;
use crate::live::{Device, Feed};

const CONNECT: Duration = Duration::from_secs(2);

pub(crate) struct Gazepoint {
    host: String,
    port: u16,
}

impl Gazepoint {
    pub fn at(host: &str, port: u16) -> Self {
        Self { host: host.into(), port }
    }

    /// A name can have several addresses, of which the server listens on one.
    fn connect(&self) -> io::Result<TcpStream> {
        let addresses = (self.host.as_str(), self.port).to_socket_addrs()?;
        let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in addresses {
            result = result.or_else(|_| TcpStream::connect_timeout(&address, CONNECT));
        }
        result
    }
}

impl Device for Gazepoint {
    type Link = GazepointLink;

    fn open(&mut self, feed: &mut Feed) -> Result<GazepointLink, TrackerError> {
        let address = format!("{}:{}", self.host, self.port);
        let socket = self.connect().map_err(|error| {
            TrackerError::NotFound(format!("nothing answers at {address} ({error}): start Gazepoint Control"))
        })?;
        GazepointLink::open(socket, feed)
            .map_err(|cause| TrackerError::Device(format!("cannot use the server at {address}: {cause}")))
    }
}
