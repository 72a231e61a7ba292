import io
import zipfile

import openpyxl


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def padded(content, part, before, padding):
    """The workbook with more XML in one of its parts."""
    original = zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in original.namelist():
            xml = original.read(name)
            archive.writestr(name, xml.replace(before, padding + before, 1) if name.endswith(part) else xml)
    return saved.getvalue()
