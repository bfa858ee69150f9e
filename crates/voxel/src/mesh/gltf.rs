//! glTF, as text or binary: the default scene, with its nodes' transforms applied.

use std::{borrow::Cow, collections::HashMap, fs, path::Path, sync::Arc};

use glam::{Affine2, Mat3, Mat4, Vec2, Vec3};
use gltf::{
    Document, Glb, Semantic,
    accessor::{DataType, Dimensions},
    buffer,
    image::Format,
    mesh::Mode,
    texture::WrappingMode,
};
use image::RgbImage;
use serde::Deserialize;
use serde_json::Value;

use super::{Material, Texture, Triangle, TriangleMesh, Wrap, read_text};

/// It holds a surface's colour, which would otherwise be wrong in silence.
const OLD_MATERIALS: &str = "KHR_materials_pbrSpecularGlossiness";
/// A file may require these, but its geometry can be read without them.
const OF_APPEARANCE: [&str; 3] = ["KHR_materials_", "KHR_lights_", "KHR_texture_transform"];

struct Reader<'a> {
    folder: &'a Path,
    /// For the extensions that the gltf crate drops.
    json: Value,
    buffers: Vec<buffer::Data>,
    textures: HashMap<usize, Option<Arc<Texture>>>,
    mesh: TriangleMesh,
}

pub fn read(path: &Path) -> Result<TriangleMesh, String> {
    let (document, json, blob) = parse(path).map_err(|cause| cause.to_string())?;
    let folder = path.parent().unwrap_or(path);
    let buffers = gltf::import_buffers(&document, Some(folder), blob)
        .map_err(|cause| format!("the data that it names cannot be loaded: {cause}"))?;
    if document.views().any(|view| view.offset().saturating_add(view.length()) > view.buffer().length()) {
        return Err("a view reaches past the end of its buffer".into());
    }
    let mut reader =
        Reader { folder, json, buffers, textures: HashMap::new(), mesh: TriangleMesh::default() };
    for buffer in document.buffers() {
        if let buffer::Source::Uri(uri) = buffer.source() {
            reader.note_file(uri);
        }
    }
    if document.extensions_used().any(|name| name == OLD_MATERIALS) {
        reader.mesh.warnings.push(format!("{OLD_MATERIALS} is ignored, so the colours may be wrong"));
    }

    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} has more than one parent", node.index()));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            reader
                .add(&primitive, transform)
                .ok_or(format!("the mesh of node {} is damaged", node.index()))?;
        }
    }
    Ok(reader.mesh)
}

/// Also gives a binary file's buffer.
fn parse(path: &Path) -> gltf::Result<(Document, Value, Option<Vec<u8>>)> {
    let bytes = fs::read(path)?;
    let (json, blob): (Value, _) = if bytes.starts_with(b"glTF") {
        let Glb { json, bin, .. } = Glb::from_slice(&bytes)?;
        (serde_json::from_slice(&json)?, bin.map(Cow::into_owned))
    } else {
        (serde_json::from_str(&read_text(path)?)?, None)
    };
    let mut root = gltf::json::Root::deserialize(&json)?;
    root.extensions_required.retain(|name| !OF_APPEARANCE.iter().any(|start| name.starts_with(start)));
    Ok((Document::from_json(root)?, json, blob))
}

/// A material's `KHR_texture_transform`.
fn uv_transform(material: &Value) -> Affine2 {
    let settings =
        &material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]["KHR_texture_transform"];
    let pair = |name: &str, usual| Vec2::deserialize(&settings[name]).unwrap_or(usual);
    // It turns anticlockwise, in coordinates whose v points down.
    let angle = -f32::deserialize(&settings["rotation"]).unwrap_or(0.0);
    Affine2::from_scale_angle_translation(pair("scale", Vec2::ONE), angle, pair("offset", Vec2::ZERO))
}

/// The gltf crate panics at an accessor that is empty, or of a type that the specification forbids.
fn is_readable(primitive: &gltf::Primitive) -> bool {
    use {DataType::*, Dimensions as D};
    let attributes_fit = primitive.attributes().all(|(semantic, accessor)| {
        let kind = (accessor.dimensions(), accessor.data_type());
        accessor.count() > 0
            && match semantic {
                Semantic::Positions | Semantic::Normals => kind == (D::Vec3, F32),
                Semantic::TexCoords(_) => matches!(kind, (D::Vec2, U8 | U16 | F32)),
                Semantic::Colors(_) => matches!(kind, (D::Vec3 | D::Vec4, U8 | U16 | F32)),
                _ => true,
            }
    });
    let fits = |it: gltf::Accessor| {
        it.count() > 0 && matches!((it.dimensions(), it.data_type()), (D::Scalar, U8 | U16 | U32))
    };
    attributes_fit && primitive.indices().is_none_or(fits)
}

impl Reader<'_> {
    fn note_file(&mut self, uri: &str) {
        let path = urlencoding::decode(uri).ok().map(|name| self.folder.join(&*name));
        self.mesh.files.extend(path.filter(|path| path.is_file()));
    }

    fn add(&mut self, primitive: &gltf::Primitive, transform: Mat4) -> Option<()> {
        is_readable(primitive).then_some(())?;
        let surface = primitive.material().pbr_metallic_roughness();
        let map = surface.base_color_texture();
        let texture = map.as_ref().and_then(|map| self.texture(&map.texture()));
        let (mesh, data) = (&mut self.mesh, primitive.reader(|buffer| Some(&self.buffers[buffer.index()])));

        let first = mesh.positions.len() as u32;
        mesh.positions.extend(data.read_positions()?.map(|at| transform.transform_point3(at.into())));
        let count = mesh.positions.len() as u32 - first;
        let for_normals = Mat3::from_mat4(transform).inverse().transpose();
        let normals = data.read_normals().into_iter().flatten();
        mesh.normals.extend(normals.map(|normal| (for_normals * Vec3::from(normal)).normalize_or_zero()));
        if let Some(uvs) = map.and_then(|map| data.read_tex_coords(map.tex_coord())) {
            let transform = uv_transform(&self.json["materials"][primitive.material().index()?]);
            mesh.uvs.extend(uvs.into_f32().map(|uv| transform.transform_point2(uv.into())));
        }
        let colours = data.read_colors(0);
        let is_plain = colours.is_none() && primitive.material().index().is_none();
        mesh.colours.extend(colours.into_iter().flat_map(|colours| colours.into_rgb_f32()).map(Vec3::from));
        mesh.pad_attributes();

        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => data.read_indices()?.into_u32().collect(),
            None => (0..count).collect(),
        };
        indices.iter().all(|&index| index < count).then_some(())?;
        let steps = 0..indices.len().saturating_sub(2);
        let places: Vec<[usize; 3]> = match primitive.mode() {
            Mode::Triangles => steps.step_by(3).map(|k| [k, k + 1, k + 2]).collect(),
            Mode::TriangleStrip => steps.map(|k| [k, k + 1 + k % 2, k + 2 - k % 2]).collect(),
            Mode::TriangleFan => steps.map(|k| [0, k + 1, k + 2]).collect(),
            _ => Vec::new(),
        };
        let material = mesh.materials.len() as u32;
        let colour = Vec3::from_slice(&surface.base_color_factor());
        mesh.materials.push(if is_plain { Material::GREY } else { Material { colour, texture } });
        let is_mirrored = transform.determinant() < 0.0;
        mesh.triangles.extend(places.into_iter().map(|places| {
            let [a, b, c] = places.map(|place| first + indices[place]);
            Triangle { corners: if is_mirrored { [a, c, b] } else { [a, b, c] }, material }
        }));
        Some(())
    }

    fn texture(&mut self, texture: &gltf::Texture) -> Option<Arc<Texture>> {
        if let Some(known) = self.textures.get(&texture.index()) {
            return known.clone();
        }
        let source = texture.source().source();
        let mut name = format!("image {}", texture.source().index());
        if let gltf::image::Source::Uri { uri, .. } = source
            && !uri.starts_with("data:")
        {
            self.note_file(uri);
            name = uri.to_owned();
        }
        let wrap = [texture.sampler().wrap_s(), texture.sampler().wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        });
        let loaded = gltf::image::Data::from_source(source, Some(self.folder), &self.buffers)
            .map_err(|reason| {
                self.mesh.warnings.push(format!("the colours in {name} are left out: {reason}"))
            })
            .ok()
            .map(|data| Arc::new(Texture::new(to_rgb(&data), wrap)));
        self.textures.insert(texture.index(), loaded.clone());
        loaded
    }
}

fn to_rgb(data: &gltf::image::Data) -> RgbImage {
    // PNG and JPEG hold no floats.
    let is_wide = !matches!(data.format, Format::R8 | Format::R8G8 | Format::R8G8B8 | Format::R8G8B8A8);
    let channel_bytes = 1 + usize::from(is_wide);
    let high_byte = usize::from(is_wide && cfg!(target_endian = "little"));
    let pixel_bytes = data.pixels.len() / (data.width as usize * data.height as usize);
    let channels = if pixel_bytes < 3 * channel_bytes { [0; 3] } else { [0, 1, 2] };
    let bytes = (data.pixels.chunks(pixel_bytes))
        .flat_map(|pixel| channels.map(|channel| pixel[channel * channel_bytes + high_byte]));
    RgbImage::from_raw(data.width, data.height, bytes.collect()).expect("each pixel has three bytes")
}
