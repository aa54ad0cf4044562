"""The texture sets, and the classic features."""

import numpy as np
from scipy import fft, ndimage
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern
from skimage.filters import gabor_kernel

from benchmarks._data import load_arrays

LUMA = [0.299, 0.587, 0.114]
LAWS = np.array(
    [
        [1, 4, 6, 4, 1],
        [-1, -2, 0, 2, 1],
        [-1, 0, 2, 0, -1],
        [-1, 2, 0, -2, 1],
        [1, -4, 6, -4, 1],
    ]
)


def grey(images):
    """Return colour images as bytes of luma."""
    return images if images.ndim == 3 else (images @ LUMA).round().astype(np.uint8)


def cut(images, side):
    """Cut each image into squares, row by row."""
    n, height, width, *bands = images.shape
    rows, columns = height // side, width // side
    whole = images[:, : rows * side, : columns * side]
    squares = whole.reshape(n, rows, side, columns, side, *bands).swapaxes(2, 3)
    return squares.reshape(-1, side, side, *bands)


def grey_sets(folder):
    """Return the three sets of grey textures."""
    kth, eurosat = load_arrays("kth_tips", folder), load_arrays("eurosat", folder)
    album = load_arrays("brodatz", folder)
    return {
        "KTH-TIPS": (kth["X"], kth["y"]),
        "EuroSAT": (grey(eurosat["X"]), eurosat["y"]),
        "Brodatz": (cut(album["X"], 64), album["y"].repeat(16)),
    }


def colour_sets(folder):
    """Return EuroSAT, skin lesions, and squares of Dubai that show mostly one class."""
    eurosat, skin = load_arrays("eurosat", folder), load_arrays("skin28", folder)
    dubai = load_arrays("aerial_dubai", folder)
    maps = cut(dubai["y"], 32)
    shares = np.array([(maps == label).mean(axis=(1, 2)) for label in range(5)])
    pure = shares.max(axis=0) > 0.6
    return {
        "EuroSAT, colour": (eurosat["X"], eurosat["y"]),
        "skin28": (skin["X"], skin["y"]),
        "Dubai": (cut(dubai["X"], 32)[pure], shares.argmax(axis=0)[pure]),
    }


def lbp(images):
    """Return histograms of uniform local binary patterns at radii 1, 2 and 3."""

    def histogram(image, radius):
        codes = local_binary_pattern(image, 8 * radius, radius, "uniform")
        return np.bincount(codes.astype(int).ravel(), minlength=8 * radius + 2)

    rows = [np.hstack([histogram(i, r) for r in (1, 2, 3)]) for i in grey(images)]
    return np.array(rows) / np.prod(images.shape[1:3])


def lbp_and_moments(images):
    """Add each band's mean and deviation."""
    bands = images.reshape(*images.shape[:3], -1)
    return np.hstack([lbp(images), bands.mean(axis=(1, 2)), bands.std(axis=(1, 2))])


def glcm(images):
    """Return four properties of co-occurrence, at three distances and four angles."""

    def properties(image):
        angles = np.arange(4) * np.pi / 4
        counts = graycomatrix(image // 4, [1, 2, 4], angles, 64, True, True)
        names = ("contrast", "correlation", "energy", "homogeneity")
        contrast, *others = (graycoprops(counts, name) for name in names)
        return np.ravel([np.log(contrast + 1e-3), *others])

    return np.array([properties(image) for image in grey(images)])


def gabor(images):
    """Return the log mean and deviation of four frequencies at six angles."""
    pixels = grey(images).astype(np.float32)
    spectra = fft.fft2(pixels - pixels.mean(axis=(1, 2), keepdims=True))
    columns = []
    for frequency in (0.4, 0.28, 0.16, 0.08):
        for angle in np.arange(6) * np.pi / 6:
            kernel = gabor_kernel(frequency, angle)
            wrapped = np.zeros(pixels.shape[1:], np.complex64)
            rows, across = np.indices(kernel.shape)
            np.add.at(wrapped, (rows % len(wrapped), across % len(wrapped.T)), kernel)
            sizes = np.abs(fft.ifft2(spectra * fft.fft2(wrapped)))
            columns += [sizes.mean(axis=(1, 2)), sizes.std(axis=(1, 2))]
    return np.log(np.transpose(columns) + 1e-3)


def laws(images):
    """Return the log energies of the 24 zero-sum masks of Laws."""
    pixels, columns = grey(images).astype(np.float32), []
    for down in LAWS:
        half_done = ndimage.correlate1d(pixels, down, axis=1)
        for across in LAWS:
            responses = ndimage.correlate1d(half_done, across, axis=2)
            columns.append(np.square(responses[:, 2:-2, 2:-2]).mean(axis=(1, 2)))
    return np.log(np.transpose(columns[1:]) + 1e-3)
