//! The column names of each family of gaze table.
//!
//! Names are compared in lower case and without punctuation. `*` stands for the eye.

use super::Format;

const MICROSECONDS: Option<f64> = Some(1.0);
const MILLISECONDS: Option<f64> = Some(1e3);
const SECONDS: Option<f64> = Some(1e6);

/// In every list, the first name that the table has is used.
pub(super) struct Dialect {
    pub format: Format,
    /// With the unit in microseconds, where the name settles it.
    pub time: &'static [(&'static str, Option<f64>)],
    /// What `*` is for the left and the right eye.
    pub sides: [&'static str; 2],
    /// x, y and validity. Without a `*`, it is one point for both eyes.
    pub gaze: &'static [[&'static str; 3]],
    pub in_fractions: bool,
    /// Validity is a code from 0 (certain) to 4 (lost), not a flag.
    pub graded_validity: bool,
    pub pupil_mm: &'static [&'static str],
    pub pupil_validity: &'static [&'static str],
    pub distance_mm: &'static [&'static str],
}

const PLAIN: Dialect = Dialect {
    format: Format::Plain,
    time: &[
        ("tus", MICROSECONDS),
        ("timeus", MICROSECONDS),
        ("timestampus", MICROSECONDS),
        ("tms", MILLISECONDS),
        ("timems", MILLISECONDS),
        ("timestampms", MILLISECONDS),
        ("times", SECONDS),
        ("timestamps", None),
        ("timestamp", None),
        ("time", None),
        ("ts", None),
        ("t", None),
    ],
    sides: ["left", "right"],
    gaze: &[
        ["*xpx", "*ypx", "*valid"],
        ["*x", "*y", "*valid"],
        ["x*", "y*", "valid*"],
        ["xpx", "ypx", "valid"],
        ["gazexpx", "gazeypx", "valid"],
        ["gazex", "gazey", "valid"],
        ["x", "y", "valid"],
    ],
    in_fractions: false,
    graded_validity: false,
    pupil_mm: &["*pupilmm", "pupilmm"],
    pupil_validity: &[],
    distance_mm: &["*distancemm", "distancemm"],
};

pub(super) const DIALECTS: [Dialect; 5] = [
    Dialect {
        format: Format::TobiiProLab,
        time: &[
            ("eyetrackertimestampus", MICROSECONDS),
            ("recordingtimestampus", MICROSECONDS),
            ("recordingtimestampms", MILLISECONDS),
            ("eyetrackertimestamp", None),
            ("recordingtimestamp", None),
        ],
        gaze: &[
            ["gazepoint*xdacspx", "gazepoint*ydacspx", "valid*"],
            ["gazepoint*x", "gazepoint*y", "valid*"],
            ["gazepointxdacspx", "gazepointydacspx", ""],
            ["gazepointx", "gazepointy", ""],
        ],
        graded_validity: true,
        pupil_mm: &["pupildiameter*mm", "pupildiameter*"],
        distance_mm: &["eyeposition*zdacsmm"],
        ..PLAIN
    },
    // The Pro SDK's names, as Titta and the SDK's Python dictionaries have them.
    Dialect {
        format: Format::TobiiSdk,
        time: &[("systemtimestamp", MICROSECONDS), ("devicetimestamp", MICROSECONDS)],
        gaze: &[
            ["*gazepointondisplayareax", "*gazepointondisplayareay", "*gazepointvalid"],
            ["*gazepointondisplayarea", "*gazepointondisplayarea", "*gazepointvalid"],
        ],
        in_fractions: true,
        pupil_mm: &["*pupildiameter"],
        pupil_validity: &["*pupilvalid"],
        distance_mm: &["*gazeorigininusercoordinatesz"],
        ..PLAIN
    },
    // The older Analytics SDK.
    Dialect {
        format: Format::TobiiSdk,
        time: &[("time", MICROSECONDS)],
        sides: ["l", "r"],
        gaze: &[["*gazepos2dx", "*gazepos2dy", "*valid"]],
        in_fractions: true,
        graded_validity: true,
        pupil_mm: &["*pupildm"],
        distance_mm: &["*eyepos3dz"],
        ..PLAIN
    },
    Dialect {
        format: Format::Gazepoint,
        time: &[("time", SECONDS)],
        sides: ["l", "r"],
        gaze: &[["bpogx", "bpogy", "bpogv"], ["*pogx", "*pogy", "*pogv"]],
        in_fractions: true,
        pupil_mm: &["*pmm"],
        pupil_validity: &["*pmmv"],
        ..PLAIN
    },
    PLAIN,
];

/// A column's name in the form that dialects use.
pub(super) fn simplify(name: &str) -> String {
    // Gazepoint puts the date in the name: `TIME(2022/09/19 13:34:49.156)`.
    let name = name.split_once("(20").map_or(name, |(name, _)| name);
    // The last of these is the micro sign of a file that was saved in a legacy encoding.
    let name = name.to_lowercase().replace(['µ', 'μ', char::REPLACEMENT_CHARACTER], "u");
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().replace("validity", "valid")
}
