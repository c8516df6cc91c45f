//! The `RevitPreview4.0` stream: a PNG or JPEG image between a header and a trailer.

use model::family::Picture;

const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";
const JPEG_END: &[u8] = b"\xff\xd9";

/// The image, if the stream holds a whole one.
pub fn picture(stream: &[u8]) -> Option<Picture> {
    between(stream, Picture::PNG_SIGNATURE, PNG_END)
        .or_else(|| between(stream, Picture::JPEG_SIGNATURE, JPEG_END))
        .and_then(|image| Picture::new(image.to_vec()))
}

fn between<'a>(stream: &'a [u8], first: &[u8], last: &[u8]) -> Option<&'a [u8]> {
    let start = stream
        .windows(first.len())
        .position(|bytes| bytes == first)?;
    let image = &stream[start..];
    let end = image.windows(last.len()).rposition(|bytes| bytes == last)?;
    Some(&image[..end + last.len()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_image_is_cut_from_its_header_and_trailer() {
        let png = [Picture::PNG_SIGNATURE, b"pixels", PNG_END].concat();
        let jpeg = [Picture::JPEG_SIGNATURE, b"pixels", JPEG_END].concat();
        for image in [png, jpeg] {
            let stream = [b"header", image.as_slice(), b"trailer"].concat();
            assert_eq!(picture(&stream).unwrap().bytes(), image);
            assert_eq!(picture(&image[..image.len() - 1]), None);
        }
    }
}
