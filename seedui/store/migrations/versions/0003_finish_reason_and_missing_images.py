"""Why a model's reply stopped, and whether a person answered without an image that they should have seen.

Items' versions, verdicts, tags and the dataset's name also came with this format. They are events, which need
no column. An earlier release would pass over them and report other figures, so it refuses the record.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # Each may be left out of an insert, so a server of the earlier release can finish its writes.
    op.add_column("responses", sa.Column("finish_reason", sa.Text, nullable=False, server_default=""))
    op.add_column(
        "responses", sa.Column("image_missing", sa.Boolean, nullable=False, server_default=sa.false())
    )
