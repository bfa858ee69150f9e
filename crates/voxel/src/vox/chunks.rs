//! What dot_vox does not tell: the ids of nodes and layers, and whether it skipped a damaged chunk.

use dot_vox::DotVoxData;
use rustc_hash::FxHashMap;

const HEADER_BYTES: usize = 12;
const DAMAGED: &str = "it is damaged or cut short";

#[derive(Default)]
pub struct Chunks {
    /// From an id to the place in dot_vox's list.
    pub nodes: FxHashMap<u32, usize>,
    pub layers: FxHashMap<u32, usize>,
    /// Before there were scenes, several models were the frames of an animation.
    pub is_animation: bool,
}

fn word(bytes: &[u8], at: usize) -> Result<u32, &'static str> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word)).ok_or(DAMAGED)
}

pub fn parse(bytes: &[u8]) -> Result<(DotVoxData, Chunks), &'static str> {
    let main = bytes.strip_prefix(b"VOX ").ok_or("it is not a MagicaVoxel file")?.get(4..).ok_or(DAMAGED)?;
    let start = HEADER_BYTES + word(main, 4)? as usize;
    let mut rest = main.get(start..start + word(main, 8)? as usize).ok_or(DAMAGED)?;
    let (mut chunks, mut models) = (Chunks::default(), 0);
    while !rest.is_empty() {
        let length = HEADER_BYTES + word(rest, 4)? as usize;
        let chunk;
        (chunk, rest) = rest.split_at_checked(length).filter(|_| word(rest, 8) == Ok(0)).ok_or(DAMAGED)?;
        let ids = match &chunk[..4] {
            b"nTRN" | b"nGRP" | b"nSHP" => &mut chunks.nodes,
            b"LAYR" => &mut chunks.layers,
            kind => {
                models += usize::from(kind == b"XYZI");
                chunks.is_animation |= kind == b"PACK";
                continue;
            }
        };
        if ids.insert(word(chunk, HEADER_BYTES)?, ids.len()).is_some() {
            return Err("two of its nodes or layers have the same id");
        }
    }
    let data = dot_vox::load_bytes(bytes).map_err(|_| DAMAGED)?;
    let found = [data.models.len(), data.scenes.len(), data.layers.len()];
    let is_whole = found == [models, chunks.nodes.len(), chunks.layers.len()] && data.palette.len() >= 255;
    is_whole.then_some((data, chunks)).ok_or(DAMAGED)
}
