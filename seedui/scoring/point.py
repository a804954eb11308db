"""Right where it is a point inside the key's box, edges included (ScreenSpot)."""

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.points import coordinates_in, rescaled, written
from seedui.items.presentation import Shown
from seedui.locales import Message
from seedui.scoring.replies.points import read_point
from seedui.scoring.scorer import AnswerType, TypedScorer


class PointScorer(TypedScorer):
    answer_type: AnswerType = "point"
    rule = "is a click, and is right if it lies inside the key's box"

    def instruction(self, item: Item) -> Message:
        return Message("format.point")

    def read(self, shown: Shown, reply: str, *, cut_off: bool = False) -> str | None:
        point = read_point(reply, cut_off=cut_off)
        if shown.grid and shown.image_size:
            point = rescaled(point, shown.grid, shown.image_size)
        return written(point) or None

    def parse(self, shown: Shown, entry: str) -> str:
        point, (width, height) = coordinates_in(entry), shown.image_size or (0, 0)
        if len(point) != 2:
            raise SeeduiError("The answer must be a point in the image's pixels, such as 412, 96.")
        if shown.image_size and not (0 <= point[0] <= width and 0 <= point[1] <= height):
            raise SeeduiError(f"The point {written(point)} is outside the image, which is {width}×{height}.")
        return written(point)

    def short_answer(self, item: Item, answer: str) -> str:
        return answer

    def normalised(self, item: Item, answer: str) -> str:
        return written(coordinates_in(answer)) or answer

    def score(self, item: Item, answer: str, accepted: frozenset[str]) -> float:
        return max((self.match(item, answer, key) for key in accepted), default=0.0)

    def match(self, item: Item, answer: str, key: str) -> float:
        point, box = coordinates_in(answer), coordinates_in(key)
        if len(point) != 2 or len(box) != 4:
            # A ruling may accept a click that missed the box.
            return float(len(point) == 2 and point == box)
        return float(box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3])

    def chance(self, item: Item, accepted: frozenset[str]) -> float | None:
        if not item.image_size:
            return None
        boxes = (rescaled(coordinates_in(key), item.image_size, (1, 1)) for key in accepted)
        shares = [[min(1, max(0, each)) for each in box] for box in boxes if len(box) == 4]
        return min(1, sum((right - left) * (bottom - top) for left, top, right, bottom in shares))


SCORER = PointScorer()
