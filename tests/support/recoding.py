"""A DICOM series, saved again as other scanners and archives save it."""

import SimpleITK as sitk  # noqa: N813
from pydicom import Dataset, dcmread, dcmwrite, uid


def edit(paths, **values):
    """Set attributes in files. `None` deletes one, and a function is given the index and the header."""
    for index, path in enumerate(paths):
        header = dcmread(path)
        for keyword, value in values.items():
            if value is None:
                header.pop(keyword, None)
            else:
                setattr(header, keyword, value(index, header) if callable(value) else value)
        header.save_as(path)


def rewrite(path, syntax):
    header = dcmread(path)
    if syntax == uid.RLELossless:
        header.compress(syntax, generate_instance_uid=False)
    elif syntax == uid.ExplicitVRBigEndian:
        header.PixelData = header.pixel_array.astype(">i2").tobytes()
    elif syntax.is_compressed:
        writer = sitk.ImageFileWriter()
        writer.SetFileName(str(path))
        writer.UseCompressionOn()
        writer.SetCompressor("JPEG" if syntax == uid.JPEGLosslessSV1 else "JPEG2000")
        writer.Execute(sitk.GetImageFromArray(header.pixel_array))
        assert dcmread(path).file_meta.TransferSyntaxUID == syntax
        header["PixelData"] = dcmread(path)["PixelData"]
    header.file_meta.TransferSyntaxUID = syntax
    dcmwrite(path, header, enforce_file_format=True)


def item(**values):
    dataset = Dataset()
    dataset.update(values)
    return [dataset]


def enhance(paths):
    """Replace a classic series by one enhanced file, with its frames out of order and each its own rescale."""
    slices = [dcmread(path) for path in paths[1::2] + paths[::2]]
    header = dcmread(paths[0])
    header.SOPClassUID = uid.EnhancedCTImageStorage
    header.NumberOfFrames = len(slices)
    header.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=header.ImageOrientationPatient),
        PixelMeasuresSequence=item(PixelSpacing=header.PixelSpacing),
    )
    header.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=one.ImagePositionPatient),
            PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=-index),
        )[0]
        for index, one in enumerate(slices)
    ]
    header.PixelData = b"".join((one.pixel_array + index).tobytes() for index, one in enumerate(slices))
    del header.ImagePositionPatient, header.ImageOrientationPatient, header.PixelSpacing
    for path in paths:
        path.unlink()
    header.save_as(paths[0])
    return paths[0]
