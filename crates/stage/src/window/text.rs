//! Lays out the pages of text.

use bevy::{asset::AssetId, core_pipeline::tonemapping::Tonemapping, prelude::*, text::FontSize};
use terragaze_protocols::Scale;
use terragaze_session::{Page, PointResult};

use super::Stage;
use crate::{appearance::Typeface, live::overlay::EYE_COLOURS, paint::CAPTION_SHARE};

const INK: Color = Color::WHITE;
const FAINT_INK: Color = Color::srgb(0.87, 0.87, 0.87);
const DARK_PAPER: Color = Color::srgb(0.25, 0.25, 0.25);
/// Font sizes are in hundredths of the window's height.
const BODY_SIZE: f32 = 3.8;
const SMALL_SIZE: f32 = 3.0;
const FIGURE_SIZE: f32 = 2.1;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, set_up).add_systems(Update, lay_out);
}

#[derive(Resource)]
pub struct Fonts {
    typeface: Typeface,
    users: Handle<Font>,
}

fn set_up(mut commands: Commands, mut assets: ResMut<Assets<Font>>, mut fonts: ResMut<Fonts>) -> Result {
    commands.spawn((Camera2d, Msaa::Off, Tonemapping::None));
    fonts.users =
        fonts.typeface.users.clone().map(|bytes| assets.add(Font::from_bytes(bytes))).unwrap_or_default();
    // Bevy's own font has ASCII alone.
    Ok(assets.insert(AssetId::default(), Font::from_bytes(Typeface::built_in().to_vec()))?)
}

impl Fonts {
    pub fn new(typeface: Typeface) -> Self {
        Self { typeface, users: Handle::default() }
    }

    fn line(&self, text: &str, size: f32, ink: Color) -> impl Bundle + use<> {
        let span = |(run, is_users): (String, bool)| {
            let font = if is_users { self.users.clone() } else { Handle::default() };
            (TextSpan::new(run), TextFont::from_font_size(FontSize::Vh(size)).with_font(font), TextColor(ink))
        };
        let spans: Vec<_> = self.typeface.runs(text).into_iter().map(span).collect();
        let layout = TextLayout { justify: Justify::Center, linebreak: LineBreak::WordOrCharacter };
        (Text::default(), TextFont::from_font_size(FontSize::Vh(size)), layout, Children::spawn(spans))
    }
}

fn lay_out(
    mut commands: Commands,
    stage: Res<Stage>,
    fonts: Res<Fonts>,
    mut shown: Local<Option<(Page, Entity)>>,
) {
    let state = stage.lock();
    if state.wishes.page.as_ref() == shown.as_ref().map(|(page, _)| page) {
        return;
    }
    if let Some((_, root)) = shown.take() {
        commands.entity(root).despawn();
    }
    let Some(page) = &state.wishes.page else { return };
    if state.wishes.page_is_caption {
        let (text, hint) = page.texts();
        let band = Node {
            position_type: PositionType::Absolute,
            bottom: px(0),
            width: percent(100),
            height: percent(CAPTION_SHARE * 100.0),
            flex_direction: FlexDirection::Column,
            justify_content: JustifyContent::SpaceEvenly,
            ..default()
        };
        let lines = children![
            fonts.line(text, SMALL_SIZE, INK),
            fonts.line(hint.unwrap_or_default(), FIGURE_SIZE, FAINT_INK)
        ];
        *shown = Some((page.clone(), commands.spawn((band, BackgroundColor(DARK_PAPER), lines)).id()));
        return;
    }
    // These pages have shapes in the middle, so their text goes to the edges.
    let (justify_content, margin, size) = match page {
        Page::Positioning { .. } => (JustifyContent::SpaceBetween, 10.0, BODY_SIZE),
        Page::Review { .. } => (JustifyContent::SpaceBetween, 3.0, SMALL_SIZE),
        _ => (JustifyContent::Center, 0.0, BODY_SIZE),
    };
    let mut root = commands.spawn(Node {
        width: percent(100),
        height: percent(100),
        padding: UiRect::axes(vw(if size == BODY_SIZE { 14 } else { 3 }), vh(margin)),
        flex_direction: FlexDirection::Column,
        justify_content,
        align_items: AlignItems::Center,
        row_gap: vh(7),
        ..default()
    });
    let (text, hint) = page.texts();
    root.with_children(|column| {
        // A long text shrinks rather than leave the screen.
        let lines: usize = text.lines().map(|line| line.chars().count() / 60 + 1).sum();
        column.spawn(fonts.line(text, size * (15.0 / lines as f32).min(1.0), INK));
        match page {
            Page::Rating { scale, chosen, .. } => add_scale(column, &fonts, scale, *chosen),
            Page::Choice { options, chosen, .. } => add_options(column, &fonts, options, *chosen),
            Page::Typing { typed, .. } => add_typed(column, &fonts, typed),
            Page::Review { points, .. } => points.iter().for_each(|point| add_figures(column, &fonts, point)),
            _ => {}
        }
        // The hint keeps its line while it is empty, so that the text does not jump when it comes.
        column.spawn(fonts.line(hint.unwrap_or(" "), SMALL_SIZE, FAINT_INK));
    });
    *shown = Some((page.clone(), root.id()));
}

/// Error, noise and loss of each eye, under the point's cross.
fn add_figures(page: &mut ChildSpawnerCommands, fonts: &Fonts, point: &PointResult) {
    let under_the_point = Node {
        position_type: PositionType::Absolute,
        left: px(point.target_px.x),
        top: px(point.target_px.y),
        width: vw(24),
        margin: UiRect { left: vw(-12), top: vh(3), ..default() },
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        ..default()
    };
    page.spawn(under_the_point).with_children(|figures| {
        for ((eye, quality), [red, green, blue, _]) in
            ["L", "R"].into_iter().zip(&point.quality).zip(EYE_COLOURS)
        {
            let [error, noise] = [quality.accuracy_deg, quality.rms_s2s_deg]
                .map(|angle| angle.map_or("?".into(), |deg| format!("{deg:.2}°")));
            let text = format!("{eye}  {error}  noise {noise}  lost {:.0}%", quality.data_loss_percent);
            figures.spawn((
                fonts.line(&text, FIGURE_SIZE, Color::linear_rgb(red, green, blue)),
                BackgroundColor(DARK_PAPER),
            ));
        }
    });
}

fn add_scale(column: &mut ChildSpawnerCommands, fonts: &Fonts, scale: &Scale, chosen: Option<u8>) {
    let centred =
        || Node { justify_content: JustifyContent::Center, align_items: AlignItems::Center, ..default() };
    column.spawn(Node { column_gap: vw(1), ..centred() }).with_children(|row| {
        row.spawn((
            Node { width: vw(14), ..centred() },
            children![fonts.line(&scale.low, SMALL_SIZE, FAINT_INK)],
        ));
        for point in 1..=scale.points {
            let (paper, ink) = paper_and_ink(chosen == Some(point));
            let node = Node { width: vw(5), height: vw(5), flex_shrink: 0.0, ..centred() };
            row.spawn((
                node,
                BackgroundColor(paper),
                children![fonts.line(&point.to_string(), BODY_SIZE, ink)],
            ));
        }
        row.spawn((
            Node { width: vw(14), ..centred() },
            children![fonts.line(&scale.high, SMALL_SIZE, FAINT_INK)],
        ));
    });
}

fn add_options(column: &mut ChildSpawnerCommands, fonts: &Fonts, options: &[String], chosen: Option<u8>) {
    let list = Node { flex_direction: FlexDirection::Column, row_gap: vh(1), min_width: vw(30), ..default() };
    column.spawn(list).with_children(|list| {
        for (option, number) in options.iter().zip(1..) {
            let (paper, ink) = paper_and_ink(chosen == Some(number));
            let row = Node { column_gap: vw(2), padding: UiRect::axes(vw(2), vh(0.8)), ..default() };
            let [number, option] =
                [&number.to_string(), option].map(|words| fonts.line(words, SMALL_SIZE, ink));
            list.spawn((row, BackgroundColor(paper), children![number, option]));
        }
    });
}

fn add_typed(column: &mut ChildSpawnerCommands, fonts: &Fonts, typed: &str) {
    let field = Node { width: percent(100), min_height: vh(20), padding: UiRect::all(vh(2)), ..default() };
    column.spawn((
        field,
        BackgroundColor(DARK_PAPER),
        children![fonts.line(&format!("{typed}|"), SMALL_SIZE, INK)],
    ));
}

fn paper_and_ink(chosen: bool) -> (Color, Color) {
    if chosen { (INK, Color::BLACK) } else { (DARK_PAPER, INK) }
}
