"""The steps around a writer: taking the lease, making a draft, and switching to it."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from duoyi.indexer.stores.elastic import indices, models
from duoyi.indexer.stores.elastic.bulk import Bulk
from duoyi.indexer.stores.elastic.connection import Connection
from duoyi.indexer.stores.elastic.failures import DiskFull, Missing
from duoyi.indexer.stores.elastic.indices import Inner, draft_alias
from duoyi.indexer.stores.elastic.lease import Lease
from duoyi.indexer.stores.elastic.mapping import Layout
from duoyi.indexer.stores.elastic.writer import ElasticWriter
from duoyi.indexer.stores.locate import Elasticsearch
from duoyi.senses.errors import StoreError
from duoyi.senses.model import Model


@contextmanager
def locked(connection: Connection) -> Iterator[tuple[Inner, Lease]]:
    """The index, with its lease held and the drafts of killed runs cleared away."""
    indices.required(connection)
    with Lease(connection, connection.address.name) as lease:
        # Looked up again, since a rebuild may have ended during the wait.
        inner = indices.required(connection)
        for draft in indices.drafts(connection):
            indices.delete(connection, draft)
        yield inner, lease


@contextmanager
def writing(
    connection: Connection, alias: str, lease: Lease, model: Model, new: bool = False
) -> Iterator[ElasticWriter]:
    with closing(Bulk(connection, alias, lease.confirm)) as bulk:
        try:
            if new:
                bulk.submit(models.pieces(model))
                bulk.wait()
            yield (writer := ElasticWriter(connection, alias, bulk, model))
            writer.commit()
        except BaseException:
            connection.give_up()
            raise


@contextmanager
def rebuilding(
    connection: Connection, model: Model, options: Elasticsearch
) -> Iterator[ElasticWriter]:
    with ExitStack() as stack:
        if (old := indices.current(connection)) is not None:
            old, lease = stack.enter_context(locked(connection))
        else:
            # With no index to lock, a draft's own lease shows whether its writer is alive.
            for draft in indices.drafts(connection):
                with suppress(Missing), Lease(connection, draft_alias(draft)):
                    indices.delete(connection, draft)
        layout = (Layout() if old is None else old.layout).overridden(options)
        draft = indices.create_draft(connection, model, layout)
        try:
            with ExitStack() as drafting:
                if old is None:
                    lease = drafting.enter_context(Lease(connection, draft_alias(draft)))
                with writing(connection, draft_alias(draft), lease, model, new=True) as writer:
                    yield writer
                connection.retrying(lambda: lease.confirm(afresh=True))
        except BaseException:
            with suppress(StoreError):
                indices.delete(connection, draft)
            raise
        indices.publish(connection, draft, old)


def drop(connection: Connection) -> None:
    inner = indices.required(connection)
    # With a full disk or a lost shard no writer gets far, and dropping may be the only way out.
    with suppress(DiskFull):
        if not indices.has_lost_shards(connection):
            with locked(connection) as (inner, _):
                indices.delete(connection, inner.name)
            return
    indices.delete(connection, inner.name)
