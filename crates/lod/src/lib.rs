//! Level-of-detail schemes, the octree cut and its pops.
