import gzip
import zipfile
import zlib

import pytest

from duoyi.indexer.documents import Part
from duoyi.indexer.readers import ReadOptions, read
from duoyi.indexer.readers.limits import MAX_PDF_STREAM_BYTES
from duoyi.senses.textfile import FREE_EXPANSION_BYTES


def load(path):
    (item,) = read(path, ReadOptions())
    return item


def test_html_gives_the_visible_blocks_and_their_lines(tmp_path):
    (path := tmp_path / "a.HTM").write_bytes(
        """<title>说明</title><style>p {}</style><script>if (a < b) "<p>x"</script>
        <p>您的<b>退</b>
           款 &amp; more
           text<br><ruby>喆<rt>zhe</ruby>先生<!-- 注释 --><![word 1]>
        <table><tr><td>甲<td>乙</table></html>尾""".encode("gbk")
    )
    assert [(part.text.strip(), part.line) for part in load(path).text] == [
        ("说明", 1),
        ("您的退款 & more text", 2),
        ("喆先生", 4),
        *[(text, 5) for text in "甲乙尾"],
    ]


def write_docx(path, body, prologue=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        xml = f'{prologue}<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", xml)
    return path


def test_docx_gives_paragraphs_and_tables_with_changes_accepted(tmp_path):
    body = """<w:p><w:r><w:t>退</w:t></w:r><w:del><w:r><w:delText>货</w:delText></w:r></w:del>
        <w:ins><w:r><w:t>款</w:t><w:br/><w:t>说明</w:t></w:r></w:ins></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>甲</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    document = load(write_docx(tmp_path / "a.docx", body))
    assert list(document.text) == [Part("退款\n说明\n甲\n", wrapped=False)]


def test_office_bombs_are_refused(tmp_path):
    path = write_docx(tmp_path / "a.docx", " " * FREE_EXPANSION_BYTES)
    assert "unzips" in load(path).reason
    assert "unzips" in load(path.rename(tmp_path / "a.xlsx")).reason
    assert "entities" in load(write_docx(path, "&a;", '<!DOCTYPE d [<!ENTITY a "b">]>')).reason


def pdf(pages, trailer=""):
    """A PDF in one of the standard Chinese fonts, from each page's lines."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts"
        "[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        shown = " T* ".join(f"<{line.encode('utf-16-be').hex()}> Tj" for line in lines)
        stream = f"BT /F 12 Tf 16 TL 50 700 Td {shown} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F {font}>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


@pytest.mark.parametrize(("name", "pack"), [("a.pdf", bytes), ("a.pdf.gz", gzip.compress)])
def test_pdf_gives_a_part_for_each_page(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(pdf([["您的退", "款已通过。"], [], ["谢谢。"]])))
    assert list(load(path).text) == [Part("您的退\n款已通过。\n", page=1), Part("谢谢。\n", page=3)]


@pytest.mark.parametrize(("kind", "layers"), [("", 1), ("", 2), ("/Subtype/Image", 1)])
def test_a_pdf_bomb_is_refused_but_a_blank_scan_is_not_one(tmp_path, kind, layers):
    packed = bytes(MAX_PDF_STREAM_BYTES + 1)
    for _ in range(layers):
        packed = zlib.compress(packed, 1)
    bomb = f"9 0 obj\n<<{kind}/Filter/FlateDecode>>\nstream\n".encode() + packed
    content = pdf([["好"]]).replace(b"trailer", bomb + b"\nendstream\nendobj\ntrailer")
    (path := tmp_path / "a.pdf").write_bytes(content)
    assert list(load(path).text) if kind else "expands to over" in load(path).reason


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(pdf([["好"]])[:60], "damaged"), (pdf([[]]), "OCR"), (pdf([["好"]], LOCK), "password")],
    ids=["damaged", "scanned", "locked"],
)
def test_unusable_pdfs_are_failures(tmp_path, content, cause):
    (path := tmp_path / "a.pdf").write_bytes(content)
    assert cause in load(path).reason
