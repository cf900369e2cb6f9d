import errno
import io
import struct
import subprocess
import sys
import threading
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from tagging.engine.decoding import MAX_BYTES, UnreadablePhoto, decode, inspect
from tagging.engine.decoding.pixels import PixelBudget

FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF"]


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def flag(size=(96, 64)):
    """Blue, with a red top left corner, so that every turn and mirror shows."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    return image


def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8))


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + zlib.crc32(chunk).to_bytes(4) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_known_by_its_content_and_decodes(format):
    file = saved(flag(), format)
    info = inspect(file)
    assert (info.format, info.width, info.height, file.tell()) == (format, 96, 64, 0)
    assert difference(decode(file, 100), flag()) < 6


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF"])
def test_a_photo_taken_sideways_is_turned_upright_exactly_once(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    file = saved(flag().rotate(90, expand=True), format, exif=exif.tobytes())
    assert difference(decode(file, 100), flag()) < 6


def test_a_reviewers_turns_are_clockwise():
    assert difference(decode(saved(flag(), "PNG"), 100, turns=1), flag().transpose(Image.ROTATE_270)) == 0


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF"])
def test_a_large_photo_is_reduced_but_not_below_the_side_asked_for(format):
    picture = decode(saved(flag((640, 480)), format), 150)
    assert difference(picture, flag((160, 120))) < 3


def test_a_panorama_keeps_its_height():
    assert decode(saved(flag((3000, 100)), "PNG"), 300).size == (3000, 100)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_laid_on_white(mode):
    file = saved(Image.new(mode, (8, 8)), "PNG", **({"transparency": 0} if mode == "P" else {}))
    assert decode(file, 8).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_samples_are_scaled_and_not_clipped(bits):
    ramp = np.linspace(0, 2**bits - 1, 256).round().astype(np.uint16)[None]
    assert np.asarray(decode(saved(Image.fromarray(ramp), "PNG"), 256))[0, :, 0].tolist() == list(range(256))


def test_cmyk_gives_true_colours():
    assert difference(decode(saved(flag().convert("CMYK"), "JPEG"), 100), flag()) < 3


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert decode(saved(flag(), "PNG", icc_profile=swapped), 100).getpixel((0, 0)) == (0, 0, 255)
    assert decode(saved(flag(), "PNG", icc_profile=b"junk"), 100).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(progressive):
    data = saved(noise(), "JPEG", progressive=progressive).read()
    assert difference(decode(io.BytesIO(data[:-2]), 300), decode(io.BytesIO(data), 300)) == 0


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
@pytest.mark.parametrize("kept", [0.3, 0.99])
def test_a_jpeg_that_lost_part_of_its_picture_is_refused(progressive, ending, kept):
    data = saved(noise(), "JPEG", progressive=progressive).read()
    with pytest.raises(UnreadablePhoto, match="cut short"):
        decode(io.BytesIO(data[: int(kept * len(data))] + ending), 30)


def test_megabytes_of_metadata_in_a_png_do_no_harm():
    metadata = PngImagePlugin.PngInfo()
    metadata.add_itxt("XML:com.adobe.xmp", "x" * 2_000_000, zip=True)
    assert difference(decode(saved(flag(), "PNG", pnginfo=metadata), 100), flag()) == 0


def test_stray_bytes_between_a_jpegs_segments_do_no_harm():
    data = saved(flag(), "JPEG").read().replace(b"\xff\xda", b"\0\0\0\xff\xda")
    assert difference(decode(io.BytesIO(data), 100), flag()) < 6


@pytest.mark.parametrize("format", FORMATS)
def test_half_a_file_is_refused_in_every_format(format):
    data = saved(noise(), format).read()
    with pytest.raises(UnreadablePhoto, match=r"cut short|not a readable"):
        decode(io.BytesIO(data[: len(data) // 2]), 300)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a readable"),
        (saved(flag(), "EPS").read(), "not a readable"),
        (png_header(20_000, 15_000), "250 megapixels"),
        (png_header(100_000, 100_000), "250 megapixels"),
    ],
    ids=["empty", "svg", "eps", "large", "huge"],
)
@pytest.mark.filterwarnings("error")
def test_what_is_no_usable_photo_is_refused_from_its_header(data, reason):
    with pytest.raises(UnreadablePhoto, match=reason):
        inspect(io.BytesIO(data))


def test_a_file_past_the_byte_limit_is_refused(tmp_path):
    with (tmp_path / "large.jpg").open("w+b") as file:
        file.truncate(MAX_BYTES + 1)
        with pytest.raises(UnreadablePhoto, match="200 MB"):
            inspect(file)


@pytest.mark.parametrize("read", [inspect, lambda file: decode(file, 100)])
def test_a_failing_disk_is_not_blamed_on_the_photo(read):
    class Failing(io.BytesIO):
        def read(self, size=-1):
            raise OSError(errno.EIO, "Input/output error")

    with pytest.raises(OSError, match="Input/output"):
        read(Failing(b"photo"))


def test_a_200_megapixel_jpeg_is_decoded_in_little_memory(tmp_path):
    Image.new("L", (16320, 12240), 128).save(tmp_path / "huge.jpg")
    program = (
        "import psutil, resource, sys; from tagging.engine.decoding import decode;"
        "limit = psutil.Process().memory_info().vms + 100_000_000;"
        "resource.setrlimit(resource.RLIMIT_AS, (limit, limit));"
        "print(decode(open(sys.argv[1], 'rb'), 960).size)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "huge.jpg"]) == b"(1020, 765)\n"


def test_a_photo_above_the_pixel_budget_waits_until_it_is_alone():
    budget, events = PixelBudget(10), []

    def huge():
        with budget.holding(1000):
            events.append("huge")

    thread = threading.Thread(target=huge)
    with budget.holding(3), budget.holding(3):
        thread.start()
        thread.join(0.05)
        events.append("small")
    thread.join()
    assert events == ["small", "huge"]


def real(path, side=200):
    with path.open("rb") as file:
        inspect(file)
        return decode(file, side)


def test_all_eight_orientations_show_one_landscape(shared):
    first, *others = (real(path) for path in sorted(shared.glob("formats/orientation/*")))
    assert len(others) == 7
    assert max(difference(first, other) for other in others) < 5


def test_every_real_file_is_accepted_and_shows_a_picture(shared):
    pictures = {path.name: real(path) for path in shared.glob("formats/*/*")}
    for name, picture in pictures.items():
        assert (picture.mode, picture.info) == ("RGB", {}), name
        assert np.asarray(picture).std() > 3, name
    assert difference(pictures["kimono.avif"], pictures["kimono.rotate90.avif"]) < 8
    assert pictures["transparent.webp"].getpixel((0, 0)) == (255, 255, 255)
    assert pictures["arrow.heic"].height > pictures["arrow.heic"].width
