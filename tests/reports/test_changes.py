from conformance.reports.changes import of_reports

TEXT = "".join(f"word{number} " for number in range(40))


def report(*chunks):
    return {"observed": {"chunks": [{"text": text} for text in chunks]}}


def test_text_is_missing_only_if_more_than_the_overlap_went():
    was = report(TEXT[:250], TEXT[200:])
    assert of_reports(was, report(TEXT)) == []
    assert of_reports(was, report(TEXT[:230])) == ["text is missing: the chunks cover 230 characters; before, 270"]
