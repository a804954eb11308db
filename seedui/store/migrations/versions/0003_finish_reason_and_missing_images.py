"""Why a model's reply stopped, and whether a person answered without an image that they should have seen.

Items' versions, verdicts, tags and the dataset's name also came with this format. They are events, which need
no column. An earlier release would pass over them and report other figures, so it refuses the record.
"""

import sqlalchemy as sa
from alembic import op

from seedui.store.credentials import HIDDEN, RowCleaner

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _take_out_credentials()
    # Each may be left out of an insert, so a server of the earlier release can finish its writes.
    op.add_column("responses", sa.Column("finish_reason", sa.Text, nullable=False, server_default=""))
    op.add_column(
        "responses", sa.Column("image_missing", sa.Boolean, nullable=False, server_default=sa.false())
    )


def _take_out_credentials() -> None:
    """Earlier releases stored a model's extra fields whole, and named it after them."""
    responders = sa.table(
        "responders", *map(sa.column, ("responder_id", "kind", "name")), sa.column("details", sa.JSON)
    )
    texts = "reply", "reasoning", "error"
    responses = sa.table("responses", *map(sa.column, ("responder_id", *texts)))
    cleaner = RowCleaner()
    for row in op.get_bind().execute(responders.select().where(responders.c.kind == "model")).all():
        if (clean := cleaner.clean("responders", row._asdict())) != row._asdict():
            op.execute(responders.update().where(responders.c.responder_id == row.responder_id).values(clean))
    for who, secrets in cleaner.secrets.items():
        for secret in secrets:
            hidden = {name: sa.func.replace(responses.c[name], secret, HIDDEN) for name in texts}
            op.execute(responses.update().where(responses.c.responder_id == who).values(hidden))
