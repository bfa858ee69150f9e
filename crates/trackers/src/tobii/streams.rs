//! The SDK's callbacks, turned into messages.

use std::ffi::{CStr, c_void};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, PoisonError};

use tobii_research_sys::{
    Callback, GazeData, GazeDataV1, GazeDataV2, Major, Notification, NotificationKind, PositionGuide, Status,
    StreamError, Subscribe,
};

use super::calibration::Progress;
use super::tracker::Tracker;
use crate::Clock;

pub(super) enum Message {
    Gaze { data: GazeDataV2, arrival_us: i64 },
    Position(PositionGuide),
    Notification { kind: NotificationKind, text: String },
    StreamError { error: i32, text: String },
    Calibration(Progress),
}

/// Where the callbacks deliver. It is never freed: unsubscribing from a lost tracker can fail, and the SDK
/// may then call back at any later time.
pub(super) struct Mailbox {
    major: Major,
    recipient: Mutex<Option<(Sender<Message>, Clock)>>,
}

impl Mailbox {
    pub fn leak(major: Major) -> &'static Self {
        Box::leak(Box::new(Self { major, recipient: Mutex::new(None) }))
    }

    fn redirect(&self, recipient: Option<(Sender<Message>, Clock)>) {
        *self.recipient.lock().unwrap_or_else(PoisonError::into_inner) = recipient;
    }

    /// # Safety
    /// `user` must be a mailbox, and `data` null or valid.
    unsafe fn deliver<T>(
        data: *mut T,
        user: *mut c_void,
        message: impl FnOnce(*mut T, Major, Clock) -> Message,
    ) {
        // SAFETY: as the caller promised.
        let mailbox = unsafe { &*user.cast::<Self>() };
        if let Some((sender, clock)) = &*mailbox.recipient.lock().unwrap_or_else(PoisonError::into_inner)
            && !data.is_null()
        {
            // Fails only while the link is closing.
            let _ = sender.send(message(data, mailbox.major, *clock));
        }
    }
}

// SAFETY, for the four callbacks: the SDK passes the mailbox that it was given, and data of the stream's
// type, in its own version's layout, that lives for the call.

unsafe extern "C" fn on_gaze(data: *mut GazeData, user: *mut c_void) {
    unsafe {
        Mailbox::deliver(data, user, |data, major, clock| Message::Gaze {
            arrival_us: clock.now_us(),
            data: match major {
                Major::V1 => data.cast::<GazeDataV1>().read().into(),
                Major::V2 => data.cast::<GazeDataV2>().read(),
            },
        });
    }
}

unsafe extern "C" fn on_position(data: *mut PositionGuide, user: *mut c_void) {
    unsafe { Mailbox::deliver(data, user, |data, _, _| Message::Position(*data)) }
}

unsafe extern "C" fn on_notification(data: *mut Notification, user: *mut c_void) {
    unsafe {
        Mailbox::deliver(data, user, |data, major, _| {
            let kind = NotificationKind::from_raw(major, (*data).kind);
            let has_text = matches!(kind, NotificationKind::Faults | NotificationKind::Warnings);
            let bytes: &[u8] = if has_text { &(*data).value.text } else { &[] };
            let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            Message::Notification { kind, text: String::from_utf8_lossy(text).into_owned() }
        });
    }
}

unsafe extern "C" fn on_stream_error(data: *mut StreamError, user: *mut c_void) {
    unsafe {
        Mailbox::deliver(data, user, |data, _, _| {
            let StreamError { error, message, .. } = *data;
            let text = if message.is_null() { c"" } else { CStr::from_ptr(message) };
            Message::StreamError { error, text: text.to_string_lossy().into_owned() }
        });
    }
}

/// Subscriptions to one tracker, which end when this is dropped.
pub(super) struct Streams {
    tracker: Tracker,
    mailbox: &'static Mailbox,
}

impl Streams {
    /// Only gaze is essential: without the other streams, a loss still shows as silence.
    pub fn subscribe(
        tracker: Tracker,
        mailbox: &'static Mailbox,
        sender: Sender<Message>,
        clock: Clock,
    ) -> Result<Self, Status> {
        mailbox.redirect(Some((sender, clock)));
        let (streams, api) = (Self { tracker, mailbox }, tracker.api);
        let _ = streams.add(api.subscribe_to_notifications, on_notification);
        let _ = streams.add(api.subscribe_to_stream_errors, on_stream_error);
        streams.add(api.subscribe_to_gaze_data, on_gaze)?;
        let _ = streams.add(api.subscribe_to_user_position_guide, on_position);
        Ok(streams)
    }

    fn add<T>(&self, subscribe: Subscribe<T>, callback: Callback<T>) -> Result<(), Status> {
        let user = std::ptr::from_ref(self.mailbox).cast_mut().cast();
        // SAFETY: the handle is live, and the mailbox is static and only ever shared.
        match unsafe { subscribe(self.tracker.handle(), callback, user) } {
            // Left from before a disconnection, and it delivers to the same mailbox.
            Status::ALREADY_SUBSCRIBED => Ok(()),
            status => status.ok(),
        }
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.mailbox.redirect(None);
        let (api, handle) = (self.tracker.api, self.tracker.handle());
        // SAFETY: the handle is live. Failures are harmless, since the mailbox now discards.
        unsafe {
            let _ = (api.unsubscribe_from_user_position_guide)(handle, on_position);
            let _ = (api.unsubscribe_from_gaze_data)(handle, on_gaze);
            let _ = (api.unsubscribe_from_stream_errors)(handle, on_stream_error);
            let _ = (api.unsubscribe_from_notifications)(handle, on_notification);
        }
    }
}
