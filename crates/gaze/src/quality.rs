//! Accuracy, precision and data loss on one target, as ETDQualitizer defines them (Niehorster, Nyström,
//! Hessels, Benjamins, Andersson and Hooge, "The fundamentals of eye tracking part 7").

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::timing::median_interval_us;
use crate::{Display, Sample, angle_between_deg};

/// The share of samples inside the bivariate contour ellipse.
const ELLIPSE_SHARE: f64 = 0.68;

/// How well gaze was measured while it rested on a target. What too few samples leave open is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// The angle between the mean gaze direction and the target.
    pub accuracy_deg: Option<f64>,
    /// Root mean square of the steps between successive samples.
    pub rms_s2s_deg: Option<f64>,
    /// Root of the summed variances of azimuth and elevation.
    pub std_deg: Option<f64>,
    /// Area of the 68% bivariate contour ellipse.
    pub bcea_deg2: Option<f64>,
    /// 100 if there were no samples at all.
    pub data_loss_percent: f64,
    /// Valid samples per second.
    pub effective_rate_hz: Option<f64>,
}

impl Quality {
    /// The quality of the left and of the right eye.
    pub fn per_eye(samples: &[Sample], target_px: Vec2, display: Display) -> [Self; 2] {
        [
            Self::measure(samples, |sample| sample.left.position_px, target_px, display),
            Self::measure(samples, |sample| sample.right.position_px, target_px, display),
        ]
    }

    /// The quality of any gaze point, such as [`Sample::position_px`].
    pub fn measure(
        samples: &[Sample],
        position_px: impl Fn(&Sample) -> Option<Vec2>,
        target_px: Vec2,
        display: Display,
    ) -> Self {
        let ray =
            |sample| Some(display.ray(position_px(sample).filter(|point| point.is_finite())?).as_dvec3());
        let rays: Vec<Option<DVec3>> = samples.iter().map(ray).collect();
        let angles_deg: Vec<Option<DVec2>> = rays.iter().map(|ray| ray.map(azimuth_elevation_deg)).collect();
        let valid_deg: Vec<DVec2> = angles_deg.iter().flatten().copied().collect();
        let count = valid_deg.len() as f64;

        let mean_ray = rays.iter().flatten().sum::<DVec3>() / count;
        let accuracy_deg = f64::from(angle_between_deg(mean_ray.as_vec3(), display.ray(target_px)));
        let steps = angles_deg.windows(2).filter_map(|pair| Some(pair[0]?.distance_squared(pair[1]?)));
        let (step_sum, step_count) = steps.fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));

        let mean_deg = valid_deg.iter().sum::<DVec2>() / count;
        let deviations = || valid_deg.iter().map(|&angle_deg| angle_deg - mean_deg);
        let squares: DVec2 = deviations().map(|deviation| deviation * deviation).sum();
        let products: f64 = deviations().map(DVec2::element_product).sum();
        let spread_deg2 = (squares.element_product() - products * products).max(0.0).sqrt() / (count - 1.0);

        // The last sample lasts as long as the others.
        let duration_us = median_interval_us(samples, 1)
            .or_else(|| median_interval_us(samples, samples.len()))
            .map(|interval_us| (samples[samples.len() - 1].t_us - samples[0].t_us) as f64 + interval_us);
        Self {
            accuracy_deg: (count > 0.0).then_some(accuracy_deg),
            rms_s2s_deg: (step_count > 0.0).then(|| f64::sqrt(step_sum / step_count)),
            std_deg: (count > 1.0).then(|| (squares.element_sum() / count).sqrt()),
            bcea_deg2: (count > 1.0).then(|| -2.0 * PI * libm::log(1.0 - ELLIPSE_SHARE) * spread_deg2),
            data_loss_percent: 100.0 * (1.0 - count / samples.len().max(1) as f64),
            effective_rate_hz: duration_us.map(|duration_us| count * 1e6 / duration_us),
        }
    }
}

fn azimuth_elevation_deg(ray: DVec3) -> DVec2 {
    let elevation = libm::atan2(ray.y, libm::hypot(ray.x, ray.z));
    DVec2::new(libm::atan2(ray.x, -ray.z).to_degrees(), elevation.to_degrees())
}
