from seedui.items.item import cluster_numbers


def test_items_that_share_any_image_are_one_cluster():
    assert cluster_numbers([["a"], ["b"], ["c"], ["c", "b"], ["d"], ["a", "c"]]) == [0, 0, 0, 0, 4, 0]


def test_an_item_with_no_image_is_its_own_cluster():
    assert cluster_numbers([[], ["a"], [], ["a"]]) == [0, 1, 2, 1]
