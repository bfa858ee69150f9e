//! Choosing a palette, by splitting whichever group of colours is least alike at its mean.

use std::cmp::Reverse;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::Srgb;

const PALETTE_COLOURS: usize = 255;

struct Group {
    /// Distinct colours, and how many voxels have each.
    members: Vec<(Srgb, u32)>,
    voxels: u64,
    mean: DVec3,
    squared_error: DVec3,
}

impl Group {
    fn new(members: Vec<(Srgb, u32)>) -> Self {
        let weighted =
            members.iter().map(|&(colour, count)| (DVec3::from(colour.map(f64::from)), f64::from(count)));
        let voxels: u64 = members.iter().map(|&(_, count)| u64::from(count)).sum();
        let mean = weighted.clone().map(|(colour, count)| colour * count).sum::<DVec3>() / voxels as f64;
        let squared_error = weighted.map(|(colour, count)| (colour - mean) * (colour - mean) * count).sum();
        Self { members, voxels, mean, squared_error }
    }
}

/// The palette, commonest first, and each colour's place in it, from 1. Up to 255 colours are kept exactly.
pub fn to_palette(colours: &[Srgb]) -> (Vec<Srgb>, Vec<u8>) {
    let mut counts = FxHashMap::<Srgb, u32>::default();
    colours.iter().for_each(|&colour| *counts.entry(colour).or_default() += 1);
    let mut members: Vec<_> = counts.into_iter().collect();
    members.sort_unstable();
    let mut groups = vec![Group::new(members)];
    while groups.len() < PALETTE_COLOURS {
        let error = |place: usize| groups[place].squared_error.element_sum();
        let mixed = (0..groups.len()).filter(|&place| groups[place].members.len() > 1);
        let Some(worst) = mixed.max_by(|&a, &b| error(a).total_cmp(&error(b))) else { break };
        let Group { members, mean, squared_error, .. } = groups.swap_remove(worst);
        let channel = squared_error.max_position();
        let (low, high) =
            members.into_iter().partition(|(colour, _)| f64::from(colour[channel]) < mean[channel]);
        groups.extend([low, high].map(Group::new));
    }
    groups.sort_by_key(|group| Reverse(group.voxels));
    let values: FxHashMap<Srgb, u8> = (groups.iter().zip(1..=u8::MAX))
        .flat_map(|(group, value)| group.members.iter().map(move |&(colour, _)| (colour, value)))
        .collect();
    let palette = groups.iter().map(|group| group.mean.round().as_u8vec3().into()).collect();
    (palette, colours.iter().map(|colour| values[colour]).collect())
}
