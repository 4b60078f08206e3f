from nearline.report.drawing.lettering import distinct_labels, inches, label


def test_long_names_stay_distinct():
    names = [f"gene_expression_of_probe_{i}_as_normalised_log_intensity" for i in range(15)]
    labels = distinct_labels(names, 1.5, 8.5)
    assert all(f"_{i}_" in text for i, text in enumerate(labels))
    assert max(inches(text, 8.5) for text in labels) <= 1.5


def test_a_letter_that_no_font_has_is_spelt_as_its_code_point():
    assert label("a\U0010fffd", 2, 8.5) == "a<10FFFD>"
