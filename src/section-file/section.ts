import { isFailure } from '../core/failure.ts';
import { damaged } from './failures.ts';
import type { FailedPage, OpenSection, PageHead, PageResult } from './model.ts';
import { readPage } from './page/page.ts';
import { Property, Role } from './schema.ts';
import type { Id } from './store/ids.ts';
import { openRoot, openStore } from './store/open.ts';
import { Space } from './store/space.ts';
import type { Store } from './store/store.ts';
import { fromFileTime, guidOf, latestTime } from './store/values.ts';

const DEEPEST_LEVEL = 2;

/** Opens a `.one` file. Throws a `Failure` if no page of it can be read; a bad page fails alone. */
export function openSection(bytes: Uint8Array): OpenSection {
  const store = openStore(bytes);
  const { space, root } = openRoot(store);
  // Only these are pages. Deleted pages, conflict pages and old versions are spaces or contexts that no series names.
  const pageIds = new Set(
    space.children(root).flatMap((series) => series.properties.ids(Property.pageSpaces)),
  );
  return {
    guid: store.guid(),
    packaging: store.packaging,
    *pages(isKnown = () => false) {
      store.source.budget.startSection();
      const guids = new Set<string>();
      let order = 0;
      for (const id of pageIds) {
        const page = pageAt(store, id, order, guids, isKnown);
        if (!page) continue;
        order++;
        yield page;
      }
    },
  };
}

/** Undefined for a deleted page. `guids` gathers those of the section's pages. */
function pageAt(
  store: Store,
  id: Id,
  order: number,
  guids: Set<string>,
  isKnown: (page: PageHead) => boolean,
): PageResult | undefined {
  const { ids, budget } = store.source;
  const known: Omit<FailedPage, 'cause'> = { space: ids.parts(id), order, guid: null, title: null };
  try {
    budget.startPage();
    const revision = store.revision(id);
    if (!revision) return undefined;
    const space = new Space(store.source, revision);
    const metadata = space.root(Role.metadata);
    if (metadata?.properties.flag(Property.deleted)) return undefined;

    // A page without a GUID of its own is told apart by its space's id.
    const ownGuid = guidOf(metadata, Property.pageGuid);
    const spaceGuid = known.space.guid.slice(0, -8) + known.space.n.toString(16).padStart(8, '0');
    known.guid = ownGuid && !guids.has(ownGuid) ? ownGuid : spaceGuid;
    guids.add(known.guid);
    known.title = metadata?.properties.text(Property.cachedTitle) ?? null;

    const { guid, n } = ids.parts(revision.id);
    const level = (metadata?.properties.integer(Property.pageLevel) ?? 1) - 1;
    const head: PageHead = {
      guid: known.guid,
      space: known.space,
      revisionId: `${guid},${n}`,
      order,
      level: Math.min(Math.max(level, 0), DEEPEST_LEVEL),
      createdDateTime: latestTime(fromFileTime(metadata?.properties.integer(Property.created))),
    };
    if (isKnown(head)) return { state: 'skipped', ...head };

    const page = space.child(space.root(Role.content), Property.content);
    if (!page) throw damaged('a page has no content');
    return { state: 'read', ...head, ...readPage(space, page, head.createdDateTime) };
  } catch (error) {
    if (!isFailure(error)) throw error;
    return { state: 'failed', ...known, cause: error.what };
  }
}
