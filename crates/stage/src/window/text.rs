//! Lays out the pages of text.

use bevy::{asset::AssetId, core_pipeline::tonemapping::Tonemapping, prelude::*, text::FontSize};
use terragaze_protocols::Scale;
use terragaze_session::Page;

use super::Stage;

const INK: Color = Color::WHITE;
const FAINT_INK: Color = Color::srgb(0.87, 0.87, 0.87);
/// Font sizes are in hundredths of the window's height.
const BODY_SIZE: f32 = 3.8;
const SMALL_SIZE: f32 = 3.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, set_up).add_systems(Update, lay_out);
}

fn set_up(mut commands: Commands, mut fonts: ResMut<Assets<Font>>) -> Result {
    commands.spawn((Camera2d, Msaa::Off, Tonemapping::None));
    // Bevy's own font has ASCII alone.
    Ok(fonts.insert(AssetId::default(), Font::from_bytes(dejavu::sans::regular().to_vec()))?)
}

fn line(text: &str, size: f32, ink: Color) -> impl Bundle {
    (
        Text::new(text),
        TextFont::from_font_size(FontSize::Vh(size)),
        TextColor(ink),
        TextLayout { justify: Justify::Center, ..default() },
    )
}

fn lay_out(mut commands: Commands, stage: Res<Stage>, mut shown: Local<Option<(Page, Entity)>>) {
    let state = stage.lock();
    if state.wishes.page.as_ref() == shown.as_ref().map(|(page, _)| page) {
        return;
    }
    if let Some((_, root)) = shown.take() {
        commands.entity(root).despawn();
    }
    let Some(page) = &state.wishes.page else { return };
    let mut root = commands.spawn(Node {
        width: percent(100),
        height: percent(100),
        padding: UiRect::horizontal(vw(14)),
        flex_direction: FlexDirection::Column,
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        row_gap: vh(7),
        ..default()
    });
    let (text, hint) = page.texts();
    root.with_children(|column| {
        // A long text shrinks rather than leave the screen.
        let lines: usize = text.lines().map(|line| line.chars().count() / 60 + 1).sum();
        column.spawn(line(text, BODY_SIZE * (15.0 / lines as f32).min(1.0), INK));
        if let Page::Rating { scale, chosen, .. } = page {
            add_scale(column, scale, *chosen);
        }
        // The hint keeps its line while it is empty, so that the text does not jump when it comes.
        column.spawn(line(hint.unwrap_or(" "), SMALL_SIZE, FAINT_INK));
    });
    *shown = Some((page.clone(), root.id()));
}

fn add_scale(column: &mut ChildSpawnerCommands, scale: &Scale, chosen: Option<u8>) {
    let centred =
        || Node { justify_content: JustifyContent::Center, align_items: AlignItems::Center, ..default() };
    column.spawn(Node { column_gap: vw(1), ..centred() }).with_children(|row| {
        row.spawn((Node { width: vw(14), ..centred() }, children![line(&scale.low, SMALL_SIZE, FAINT_INK)]));
        for point in 1..=scale.points {
            let (paper, ink) =
                if chosen == Some(point) { (INK, Color::BLACK) } else { (Color::srgb(0.3, 0.3, 0.3), INK) };
            let node = Node { width: vw(5), height: vw(5), flex_shrink: 0.0, ..centred() };
            row.spawn((node, BackgroundColor(paper), children![line(&point.to_string(), BODY_SIZE, ink)]));
        }
        row.spawn((Node { width: vw(14), ..centred() }, children![line(&scale.high, SMALL_SIZE, FAINT_INK)]));
    });
}
