"""Files that hold something and do not show it."""

import io

from markitdown import MarkItDown

SHOWN = "0 0 1 rg 60 60 120 120 re f 185 60 30 60 re f BT /F 12 Tf 0 g 80 190 Td (Shown) Tj ET"

SECRET = "1 0 0 rg 100 100 20 20 re f BT /F 12 Tf 150 190 Td (Secret) Tj ET"

HIDINGS = {
    "a layer that is off": f"/OC /Off BDC {SECRET} EMC",
    "a form on such a layer": "/Form Do",
    "no opacity": f"/Clear gs {SECRET}",
    "a clip": f"0 0 90 90 re W n {SECRET}",
    "a clip that is no rectangle": f"0 0 m 300 0 l 300 300 l 290 10 l h W n {SECRET}",
    "outside the crop box": f"1 0 0 1 210 0 cm {SECRET}",
}


def pdf_with(content):
    def stream(text, facts=""):
        return f"<< {facts} /Length {len(text)} >>\nstream\n{text}\nendstream"

    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /OCProperties << /OCGs [5 0 R 7 0 R] /D << /OFF [5 0 R] >> >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 500 300] /CropBox [0 0 300 300] /Contents 4 0 R"
        f" /Resources << {font} /Properties << /Off 5 0 R /On 7 0 R >> /ExtGState << /Clear << /ca 0 >> >>"
        " /XObject << /Form 6 0 R >> >> >>",
        stream(content),
        "<< /Type /OCG /Name (Layer) >>",
        stream(SECRET, f"/Subtype /Form /BBox [0 0 300 300] /OC 5 0 R /Resources << {font} >>"),
        "<< /Type /OCG /Name (Layer) >>",
    ]
    body = "".join(f"{k} 0 obj\n{one}\nendobj\n" for k, one in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


def written(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def markdown(data):
    return MarkItDown(enable_plugins=True).convert_stream(io.BytesIO(data)).markdown
