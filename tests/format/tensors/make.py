"""Writes the files beside it, with NumPy and Pillow as people do. Needs torchvision."""

import wave
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps
from torchvision.transforms.functional import normalize, to_tensor

HERE = Path(__file__).parent

clean = (np.arange(24, dtype=np.float32) / 7).reshape(1, 3, 2, 4)
np.save(HERE / "clean.npy", clean)
np.save(HERE / "float64.npy", (np.arange(24) / 7).reshape(clean.shape))
np.save(HERE / "fortran.npy", np.asfortranarray(clean))
np.save(HERE / "big_endian.npy", clean.astype(">f4"))
np.save(HERE / "no_batch.npy", clean[0])
np.save(HERE / "all_at_once.npy", np.asfortranarray(clean[0].astype(">f8")))
for version in (2, 3):
    with (HERE / f"version{version}.npy").open("wb") as file:
        np.lib.format.write_array(file, clean, version=(version, 0))
np.savez(HERE / "stored.npz", clean)
np.savez_compressed(HERE / "deflated.npz", clean)
np.savez_compressed(HERE / "two.npz", y=clean, x=-clean)

pixels = np.random.default_rng(0).integers(0, 256, (5, 6, 3), dtype=np.uint8)
picture = Image.fromarray(pixels)
picture.save(HERE / "colour.png")
picture.save(HERE / "colour.jpg", quality=95, subsampling=0)
np.save(HERE / "colour_bytes.npy", pixels)
np.save(HERE / "colour_jpg.npy", to_tensor(Image.open(HERE / "colour.jpg")).numpy())
np.save(HERE / "colour_grey.npy", to_tensor(picture.convert("L")).numpy())
normalized = normalize(to_tensor(picture), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
np.save(HERE / "colour_normalized.npy", normalized.numpy())


def tagged(image: Image.Image, orientation: int) -> Image.Image:
    image = image.copy()
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return image


# Each is stored so that its orientation turns it back into the picture above.
for tag in range(1, 9):
    stored = tagged(ImageOps.exif_transpose(tagged(picture, {6: 8, 8: 6}.get(tag, tag))), tag)
    stored.save(HERE / f"orientation{tag}.png", exif=stored.getexif())
    if tag == 6:
        stored.save(HERE / "orientation6.jpg", quality=95, subsampling=0, exif=stored.getexif())
upright = ImageOps.exif_transpose(Image.open(HERE / "orientation6.jpg"))
np.save(HERE / "orientation6_jpg.npy", to_tensor(upright).numpy())

# A smooth picture, since resizers differ at the border, and sound from Python's wave module.
ramps = np.stack(np.broadcast_arrays(*np.ogrid[40:160:4, 60:168:3], 90), axis=-1).astype(np.uint8)
ramps[10:20, 12:24] += 60
Image.fromarray(ramps).save(HERE / "large.png")
small = Image.fromarray(ramps).resize((6, 5), Image.Resampling.BILINEAR)
np.save(HERE / "large_resized.npy", to_tensor(small).numpy())
square = Image.fromarray(ramps).resize((5, 5), Image.Resampling.BILINEAR, box=(3, 0, 33, 30))
np.save(HERE / "large_cropped.npy", to_tensor(square).numpy())
for name, channels, rate in (("mono", 1, 8000), ("stereo", 2, 16000)):
    with wave.open(str(HERE / f"{name}.wav"), "wb") as sound:
        sound.setparams((channels, 2, rate, 0, "NONE", ""))
        sound.writeframes((np.arange(9 * channels, dtype="<i2") * 1024).tobytes())
