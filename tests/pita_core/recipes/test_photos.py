import numpy as np
import pytest
from PIL import Image

from pita_core.recipes.photos import BadPhoto, open_photo, photo_print
from tests.cooking import photo_of

UPRIGHT = photo_of((180, 90, 60), 1)


def rotated(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    UPRIGHT.rotate(90, expand=True).save(path, exif=exif, quality=95)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("rotated.jpg", rotated),
        ("cmyk.jpg", lambda path: UPRIGHT.convert("CMYK").save(path, quality=95)),
        ("alpha.png", lambda path: UPRIGHT.convert("RGBA").save(path)),
        ("photo.webp", lambda path: UPRIGHT.save(path, quality=95)),
        ("photo.heic", lambda path: UPRIGHT.save(path, quality=95)),
    ],
)
def test_a_photo_opens_as_the_upright_rgb_one(tmp_path, name, save):
    save(tmp_path / name)
    assert (
        np.abs(np.asarray(open_photo(tmp_path / name), dtype=int) - np.asarray(UPRIGHT)).mean() < 3
    )


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_of_either_depth_stays_grey(tmp_path, scale):
    grey = UPRIGHT.convert("L")
    Image.fromarray(np.asarray(grey) * scale).save(tmp_path / "grey.png")
    assert open_photo(tmp_path / "grey.png").tobytes() == grey.convert("RGB").tobytes()


def test_transparency_lies_on_white(tmp_path):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert open_photo(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)


def test_a_jpeg_cut_short_is_named(tmp_path):
    UPRIGHT.save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:-200])
    with pytest.raises(BadPhoto, match=r"cut\.jpg"):
        open_photo(tmp_path / "cut.jpg")


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    Image.new("1", (10_000, 9_000)).save(tmp_path / "huge.png")
    (tmp_path / "huge.png").write_bytes((tmp_path / "huge.png").read_bytes()[:100])
    with pytest.raises(BadPhoto, match="80 megapixels"):
        open_photo(tmp_path / "huge.png")


def test_the_fingerprint_follows_the_picture_and_not_the_file(tmp_path):
    for name in ("a.png", "a.bmp"):
        UPRIGHT.save(tmp_path / name)
    assert photo_print(open_photo(tmp_path / "a.png")) == photo_print(
        open_photo(tmp_path / "a.bmp")
    )
    assert photo_print(UPRIGHT) != photo_print(photo_of((180, 90, 60), 2))
