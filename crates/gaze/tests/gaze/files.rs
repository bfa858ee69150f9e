use glam::Vec2;
use terragaze_gaze::{Display, Eyes, Format, GazeFile, Geometry, Label, Origin, SampleColumns, Samples};

use crate::{DISPLAY, read};

type Row = (i64, Option<[f32; 2]>, Option<[f32; 2]>);

fn rows(file: &GazeFile<SampleColumns>) -> Vec<Row> {
    let rounded =
        |position_px: Option<Vec2>| position_px.map(|point| ((point * 100.0).round() / 100.0).into());
    file.samples
        .each()
        .map(|sample| (sample.t_us, rounded(sample.left.position_px), rounded(sample.right.position_px)))
        .collect()
}

fn plain(bytes: impl AsRef<[u8]>) -> GazeFile<SampleColumns> {
    read(bytes, Geometry::default(), Origin::TopLeft).unwrap()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "t_ms,x_px,y_px\n10,1.5,-2.25\n12,,\n14.5,1000,4\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&str, Vec<u8>); 15] = [
        ("typeset minus", clean.replace('-', "−").into()),
        ("clean", clean.into()),
        ("byte-order mark", format!("\u{feff}{clean}").into()),
        ("UTF-16", utf16),
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("CR", clean.replace('\n', "\r").into()),
        ("semicolons", clean.replace(',', ";").replace('.', ",").into()),
        ("spaces", clean.replace(',', " , ").into()),
        ("title and blank rows", format!("Session 4, Müller\n\n{clean}\n,,\n# end\n").into()),
        ("no last line end", clean.trim_end().into()),
        ("torn last row", format!("{clean}16,3").into()),
        (
            "quotes",
            "\"t_ms\",\"x_px\",\"y_px\"\n\"10\",\"1,5\",\"-2,25\"\n12,\"\",\"\"\n\"14,5\",1000,4\n".into(),
        ),
        (
            "other names and order",
            b"Y\tnote\tX\tTime (ms)\n-2.25\t\xe9\t+1.5\t10\nNaN\t\tNA\t12\n4\t\t1e3\t14.5\n".into(),
        ),
        ("unstated seconds", "time,x,y\n0.01,1.5,-2.25\n0.012,,\n0.0145,1000,4\n".into()),
        ("unstated microseconds", "time,x,y\n10000,1.5,-2.25\n12000,,\n14500,1000,4\n".into()),
    ];
    let (first, last) = (Some([1.5, -2.25]), Some([1000.0, 4.0]));
    for (name, bytes) in cases {
        assert_eq!(
            rows(&plain(bytes)),
            [(0, first, first), (2000, None, None), (4500, last, last)],
            "{name}"
        );
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("", None, "header such as t_ms,x_px,y_px"),
        ("t_ms,x,y\n", None, "no gaze samples"),
        ("t_ms,x,y\r\n0,1,1\r\n\r\n2,left,1\r\n", Some(4), "in column \"x\", \"left\" is not a number"),
        ("t_ms,x,y\n0,inf,1\n", Some(2), "not a number"),
        ("t_ms,x,y\n#REF!,1,1\n", Some(2), "not a number"),
        ("t_ms,x,y\n,1,1\n", Some(2), "the value is missing"),
        ("t_ms,x,y\n5,1,1\n3,1,1\n", Some(3), "time goes back by 2 ms"),
        ("t_ms,x,y\n0,1,5,2,5\n", Some(2), "5 cells"),
        ("t_ms,x,y\n0,1\n2,1,1\n", Some(2), "2 cells"),
        ("t_ms;x;y\n0;1.5;2\n2;1,234;2\n", Some(3), "ambiguous"),
        ("MEDIA_ID,TIME,BPOGX,BPOGY\n0,0,1,1\n0,0.1,1,1\nTotal,0.1,2,2\n", Some(4), "starts with \"Total\""),
        ("id,t_ms,x,y\n1,0,1,1\nSumme,5,1,1\nMittel,5,1,1", Some(3), "summary"),
        ("name,t_ms,x,y\nAnn,0,1,1\nMEAN:,5,1,1\n", Some(3), "summary"),
        ("t_ms,x,y\n0,1,1\n\"2\",1,1\n4,1.2.3,1\n", Some(4), "not a number"),
        ("t_ms,x,y,x\n0,1,1,2\n", Some(1), "two columns"),
        ("time,x,y\n0,1,1\n500000,1,1\n", Some(1), "unit is unclear"),
        ("START 1 LEFT SAMPLES\nSAMPLES HREF LEFT RATE 500\n", Some(2), "not screen positions"),
        ("START 1 LEFT RIGHT SAMPLES\n1 5.0 5.0 900.0\n", Some(2), "cut short"),
    ] {
        let error = read(text, Geometry::default(), Origin::TopLeft).unwrap_err();
        let message = error.to_string();
        assert!(
            error.line == line && message.contains("gaze.txt") && message.contains(cause),
            "{text:?}: {message}"
        );
    }
}

#[test]
fn names_and_missing_values_in_the_first_column_are_no_summary() {
    let named: String = (1..9).map(|t_ms| format!("total,{t_ms},1,1\n")).collect();
    for (text, samples) in [
        ("x,y,t_ms\n1,1,0\nNaN,NaN,2\n".to_owned(), 2),
        ("trial,t_ms,x,y\n1,0,1,1\npause,2,1,1\n2.5,4,1,1\n".to_owned(), 3),
        ("name,t_ms,x,y\nAnn,0,1,1\nBo,2,1,1\n".to_owned(), 2),
        (format!("trial,t_ms,x,y\n1,0,1,1\n{named}"), 9),
    ] {
        assert_eq!(plain(&text).info().samples, samples, "{text}");
    }
}

#[test]
fn values_that_come_and_go_stay_with_their_sample() {
    let file =
        plain("t_ms,left_x,left_y,right_x,right_y,right_pupil_mm\n5,,,,,\n6,1,2,,,3\n7,,,4,5,\n8,6,7,,,\n");
    let expected = [
        (0, None, None),
        (1000, Some([1.0, 2.0]), None),
        (2000, None, Some([4.0, 5.0])),
        (3000, Some([6.0, 7.0]), None),
    ];
    assert_eq!(rows(&file), expected);
    let pupils_mm: Vec<_> = file.samples.each().map(|sample| sample.right.pupil_mm).collect();
    assert_eq!(pupils_mm, [None, Some(3.0), None, None]);
    assert_eq!(file.samples.at(3).device_us, Some(8000));
}

#[test]
fn eyelink_blocks_may_change_eyes_repeat_stamps_and_track_the_head() {
    let file = plain(
        "** CONVERTED FROM a.edf\nMSG\t90 DISPLAY_COORDS 0 0 799 599\n5 calibration points\n\
         MSG\t99 -3 GAZE_COORDS 0.00 0.00 1920.00 1079.00\nSTART\t100 \tRIGHT\tSAMPLES\tEVENTS\n\
         SAMPLES\tGAZE\tRIGHT\tHTARGET\tRATE\t2000.00\n\
         100\t 1.0\t 2.0\t 900.0\t... \t 4717.0\t 2908.0\t  611.5 .............\n\
         100\t   .\t   .\t 0.0\t...\n   7 8 9\nEFIX R 100 101 2 1.0 2.0 900\nEND\t101\n\
         START\t200 \tLEFT\tRIGHT\tSAMPLES\n200.5\t 3.0\t 4.0\t 900.0\t 5.0\t 6.0\t 900.0\t.....\n",
    );
    let expected =
        [(0, None, Some([1.0, 2.0])), (500, None, None), (100_500, Some([3.0, 4.0]), Some([5.0, 6.0]))];
    assert_eq!(rows(&file), expected);
    assert_eq!((file.format, file.rate_hz(), file.info().lost_samples), (Format::Eyelink, 2000.0, 1));
    assert_eq!(
        (file.geometry.size_px, file.samples.at(0).right.distance_mm),
        (Some([1920, 1080]), Some(611.5))
    );
}

#[test]
fn pro_lab_keeps_only_the_eye_trackers_rows() {
    let file = plain(
        "Recording timestamp [μs]\tSensor\tRecording resolution height [px]\tRecording resolution width [px]\t\
         Gaze point left X [DACS px]\tGaze point left Y [DACS px]\tGaze point right X [DACS px]\t\
         Gaze point right Y [DACS px]\tPupil diameter left [mm]\tValidity left\tValidity right\tEvent\n\
         0\t\t1200\t1600\t\t\t\t\t\t\t\tRecordingStart\n\
         1000\tEye Tracker\t1200\t1600\t10\t20\t30\t40\t3,25\tValid\tValid\t\n\
         1500\tMouse\t1200\t1600\t\t\t\t\t\t\t\t\n\
         9333\tEye Tracker\t1200\t1600\t\t\t31\t41\t\tInvalid\tValid\t\n",
    );
    assert_eq!(rows(&file), [(0, Some([10.0, 20.0]), Some([30.0, 40.0])), (8333, None, Some([31.0, 41.0]))]);
    assert_eq!((file.format, file.geometry.size_px), (Format::TobiiProLab, Some([1600, 1200])));
    assert_eq!(file.samples.at(0).left.pupil_mm, Some(3.25));
}

#[test]
fn tobii_sdk_tables_are_scaled_to_the_screen_and_obey_validity() {
    let screen = Geometry { size_px: Some([1000, 500]), ..Geometry::default() };
    for text in [
        "Time\tLGazePos2dx\tLGazePos2dy\tLValidity\n7000\t0.5\t0.25\t0\n9000\t-1\t-1\t4\n",
        "system_time_stamp,left_gaze_point_on_display_area_x,left_gaze_point_on_display_area_y,\
         left_gaze_point_valid\n7000,0.5,0.25,True\n9000,0.5,0.25,False\n",
        "device_time_stamp,left_gaze_point_on_display_area\n7000,\"(0.5, 0.25)\"\n9000,\"(nan, nan)\"\n",
    ] {
        let file = read(text, screen, Origin::TopLeft).unwrap();
        assert_eq!((file.format, file.eyes), (Format::TobiiSdk, Eyes::Left));
        assert_eq!(rows(&file), [(0, Some([500.0, 125.0]), None), (2000, None, None)], "{text}");
    }
}

#[test]
fn gazepoint_drops_stale_points_and_joins_media_items() {
    let file = plain(
        "MEDIA_ID,TIME(2022/09/19 13:34:49.156),TIMETICK(f=10000000),BPOGX,BPOGY,BPOGV,\n\
         0,0.00000,1,0.5,0.5,1,\n0,0.01600,2,0.5,0.5,0,\n1,0.00000,3,0.25,0.5,1,\n",
    );
    let (centre, left) = (Some([960.0, 540.0]), Some([480.0, 540.0]));
    assert_eq!(rows(&file), [(0, centre, centre), (16_000, None, None), (1_016_000, left, left)]);
    assert_eq!([1, 2].map(|index| file.samples.at(index).device_us), [Some(16_000), Some(0)]);
    assert_eq!((file.format, file.eyes, file.display), (Format::Gazepoint, Eyes::Combined, None));
}

#[test]
fn the_rate_survives_stamps_that_are_too_coarse_for_it() {
    let text: String = (0..1200).map(|index| format!("{},1,1\n", index * 1000 / 1200)).collect();
    assert_eq!(plain(format!("t_ms,x,y\n{text}")).rate_hz(), 1200.0);
}

#[test]
fn geometry_comes_from_the_caller_then_the_file_then_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (path, sibling) = (folder.path().join("a.asc"), folder.path().join("geometry.json"));
    std::fs::write(&path, "MSG 1 GAZE_COORDS 0 0 799 599\nSTART 1 LEFT\n1 2 3 4\n").unwrap();
    std::fs::write(&sibling, r#"{"screen_px": [10, 10], "screen_m": [0.5, 0.25], "distance_m": 0.75}"#)
        .unwrap();
    let display = |distance_mm| {
        GazeFile::read_with(&path, Geometry { distance_mm, ..Geometry::default() }, Origin::TopLeft)
            .map(|file| file.display)
    };
    let expected = Display { size_px: [800, 600], size_mm: [500.0, 250.0], distance_mm: 650.0 };
    assert_eq!(display(Some(650.0)).unwrap(), Some(expected));
    assert!(display(Some(0.0)).unwrap_err().cause.contains("positive"));

    std::fs::write(&sibling, "{").unwrap();
    assert_eq!(display(None).unwrap_err().path, sibling);
    assert_eq!(GazeFile::read(&path, Some(DISPLAY)).unwrap().display, Some(DISPLAY));
}

#[test]
fn labels_are_written_with_exact_times() {
    let times_us = (0..20_000i64).map(|index| index * index * 37);
    let text: String = times_us.clone().map(|t_us| format!("{},1,1\n", t_us + 5)).collect();
    let labels: Vec<Label> = Label::ALL.into_iter().cycle().take(20_000).collect();
    let mut table = Vec::new();
    plain(format!("t_us,x,y\n{text}")).write_labels(&labels, &mut table).unwrap();
    let row = |(t_us, label)| format!("\n{:.3},{label}", t_us as f64 / 1e3);
    let expected: String = times_us.zip(labels).map(row).collect();
    assert!(table == format!("t_ms,label{expected}").as_bytes());
}
