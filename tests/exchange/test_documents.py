import pypdf
import pytest

from dentview.exchange.documents import Pages


@pytest.mark.parametrize("tabled", [False, True])
def test_a_heading_is_never_left_at_the_foot_of_a_page(tmp_path, tabled):
    pages_of_the_heading = set()
    for lines in range(40, 66):
        pages = Pages("Title")
        pages.bullets(["filler"] * lines)
        pages.heading("Heading")
        pages.table([["first"], ["last"]], ["header"]) if tabled else pages.paragraph("last")
        pages.write_pdf(tmp_path / "a.pdf")
        texts = [page.extract_text() for page in pypdf.PdfReader(tmp_path / "a.pdf").pages]
        (index,) = (index for index, text in enumerate(texts) if "Heading" in text)
        assert "last" in texts[index], lines
        pages_of_the_heading.add(index)
    assert pages_of_the_heading == {0, 1}
