import pytest

from seedui.ui.gradio_patches import EDITS, edited


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[0])
def test_each_edit_finds_its_place_in_the_pinned_gradio(edit):
    assert len(edited(*edit)) == 1
