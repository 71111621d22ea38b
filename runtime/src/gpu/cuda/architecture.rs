//! Which embedded image an NVIDIA GPU can run.

use crate::gpu::images::{Image, mismatch};

/// Picks machine code over PTX, then the newest. `capability` is 90 for `sm_90`.
pub fn choose(images: &[Image], capability: u32) -> Result<&Image, String> {
    let fitting = images.iter().filter_map(|image| Some((image, fit(image, capability)?)));
    let best = fitting.max_by_key(|&(image, built_for)| (image.kind == Image::CUBIN, built_for));
    best.map(|(image, _)| image).ok_or_else(|| mismatch(images, &format!("sm_{capability}")))
}

/// The capability that the image was built for, if the GPU runs it.
fn fit(image: &Image, capability: u32) -> Option<u32> {
    let (_, version) = image.architecture.split_once('_')?;
    let built_for: u32 = version.trim_end_matches(['a', 'f']).parse().ok()?;
    let fits = if version.ends_with('a') {
        built_for == capability
    } else if image.kind == Image::PTX && !version.ends_with('f') {
        built_for <= capability
    } else {
        built_for <= capability && built_for / 10 == capability / 10
    };
    fits.then_some(built_for)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_image_that_runs_is_chosen() {
        let images =
            [("sm_80", Image::CUBIN), ("sm_86", Image::CUBIN), ("sm_90a", Image::CUBIN), ("sm_86", Image::PTX)]
                .map(|(architecture, kind)| Image { architecture: architecture.into(), kind, bytes: &[] });
        let chosen = |capability| choose(&images, capability).map(|image| (image.architecture.as_str(), image.kind));
        assert_eq!(chosen(80), Ok(("sm_80", Image::CUBIN)));
        assert_eq!(chosen(89), Ok(("sm_86", Image::CUBIN)));
        assert_eq!(chosen(90), Ok(("sm_90a", Image::CUBIN)));
        assert_eq!(chosen(120), Ok(("sm_86", Image::PTX)));
        let message = chosen(75).unwrap_err();
        assert!(message.contains("the GPU is sm_75") && message.contains("sm_80, sm_86, sm_90a, sm_86 (PTX)"));
    }
}
