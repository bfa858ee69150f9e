//! Study protocols: types, checks and counterbalancing.
