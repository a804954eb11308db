"""The first tables."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _create(name: str, key: str, required: dict, optional: dict) -> None:
    op.create_table(
        name,
        sa.Column(key, sa.Text, primary_key=True),
        *(sa.Column(column, kind, nullable=False) for column, kind in required.items()),
        *(sa.Column(column, kind) for column, kind in optional.items()),
        sa.Column("seq", sa.BigInteger, nullable=False, index=True),
    )


def _text(names: str) -> dict:
    return dict.fromkeys(names.split(), sa.Text)


def upgrade() -> None:
    clock = op.create_table(
        "clock",
        sa.Column("database_id", sa.Text, primary_key=True),
        sa.Column("seq", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(clock, [{"database_id": secrets.token_hex(10), "seq": 0}])
    _create(
        "responders",
        "responder_id",
        _text("kind name study") | {"details": sa.JSON, "created_at": sa.Double},
        {},
    )
    _create(
        "responses",
        "response_id",
        _text("responder_id fingerprint status phase study shown_order feedback")
        | {"answered_at": sa.Double, "unsure": sa.Boolean, "assisted": sa.Boolean, "tab_leaves": sa.Integer}
        | _text("dataset question_id subset subtype image_id key accepted reply reasoning error"),
        _text("choice harness_choice")
        | {"seconds": sa.Double, "shown_width": sa.Integer, "harness_correct": sa.Boolean}
        | {"input_tokens": sa.Integer, "output_tokens": sa.Integer},
    )
    _create("events", "event_id", _text("kind subject fingerprint") | {"data": sa.JSON, "at": sa.Double}, {})
    _create("leases", "responder_id", {"fingerprints": sa.JSON, "expires_at": sa.Double}, {})
