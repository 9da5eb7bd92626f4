import { z } from 'zod';
import { ignoreFailure, isFailure } from '../../core/failure.ts';
import { unreadTree } from '../../model/directory.ts';
import { bestMatches } from '../../model/names.ts';
import { isUnexplained, type QueryFallbacks } from './query-fallbacks.ts';
import { pathOf, rootPath } from '../ids.ts';
import type { Notebook, Root, Tree } from '../../model/model.ts';
import { BATCH, TOP, type Reads } from '../reads.ts';
import { batchOf } from '../replies.ts';
import { ContainerRow, orNull, text, toGroup, toNotebook, toSection, type Place } from './rows.ts';

const GROUP_FIELDS = '$select=id,displayName,createdDateTime,lastModifiedDateTime';
const SECTION_FIELDS = `${GROUP_FIELDS},isDefault,links`;
const NOTEBOOK_FIELDS = `${SECTION_FIELDS},isShared,userRole`;

// `$expand` stops at two levels. The ids on the last one show which groups are worth another request.
const EXPAND_GROUP = `$expand=sections(${SECTION_FIELDS}),sectionGroups($select=id)`;
const EXPAND_NOTEBOOK = `$expand=sections(${SECTION_FIELDS}),sectionGroups(${GROUP_FIELDS};${EXPAND_GROUP})`;

/** Cheapest first. Only the last of each is known to work, and it costs a request for every group. */
const TREE_QUERIES = [
  `${NOTEBOOK_FIELDS}&${EXPAND_NOTEBOOK}&${TOP}`,
  '$expand=sections,sectionGroups($expand=sections,sectionGroups)',
  '$expand=sections,sectionGroups($expand=sections)',
];
const GROUP_QUERIES = [`${GROUP_FIELDS}&${EXPAND_GROUP}&${TOP}`, '$expand=sections,sectionGroups', TOP];

const expanded = {
  sections: orNull(z.array(ContainerRow)),
  'sections@odata.nextLink': text,
  'sectionGroups@odata.nextLink': text,
};
const GroupRow = ContainerRow.extend({ ...expanded, sectionGroups: orNull(z.array(z.unknown())) });
const NotebookRow = ContainerRow.extend({ ...expanded, sectionGroups: orNull(z.array(GroupRow)) });
type GroupRow = z.infer<typeof GroupRow>;

const Containers = batchOf(ContainerRow);
const Groups = batchOf(GroupRow);
const Notebooks = batchOf(NotebookRow);

/** A container's direct children; null where they have yet to be listed. */
interface Children {
  sections: ContainerRow[] | null;
  groups: GroupRow[] | null;
}

export async function readNotebooks(reads: Reads, root: Root): Promise<Notebook[]> {
  const rows = await reads.all(`${rootPath(root)}/notebooks`, `${NOTEBOOK_FIELDS}&${TOP}`, Containers);
  return rows.map((row) => toNotebook(row, root));
}

export interface TreeOptions {
  /** The names of a notebook and of groups down from it. Nested groups off that path are left unread. */
  branch?: string[] | undefined;
  /** While every `$expand` fails, give a plain list of the notebooks, all of them unread, instead of failing. */
  orNotebooksOnly?: boolean;
}

/** One request for each batch of notebooks, and one more for each group that holds groups. */
export async function readTree(
  reads: Reads,
  root: Root,
  { branch, orNotebooksOnly }: TreeOptions,
): Promise<Tree> {
  const list = (query: string) => reads.all(`${rootPath(root)}/notebooks`, query, Notebooks);
  const rows = await reads.fallbacks
    .read('tree', TREE_QUERIES, list, { persistent: reads.isBackground })
    .catch((error: unknown) => {
      if (orNotebooksOnly && (reads.isBackground ? isUnexplained(error) : isFailure(error, 'unavailable')))
        return undefined;
      throw error;
    });
  if (!rows) return unreadTree(await readNotebooks(reads, root));
  const reader = new TreeReader(reads, 'expanding');
  const branches = follow(rows, branch).map(([row, rest]) =>
    reader.below(
      { root, notebookId: row.id, parentGroupId: null },
      { sections: wholeSections(row), groups: whole(row.sectionGroups, row['sectionGroups@odata.nextLink']) },
      rest,
    ),
  );
  return join([{ notebooks: rows.map((row) => toNotebook(row, root)) }, ...(await Promise.all(branches))]);
}

/** The names still to follow below a container: undefined to read everything, and null for one that is off the path. */
type Branch = string[] | undefined | null;

function follow<Row extends ContainerRow>(rows: Row[], branch: Branch): [Row, Branch][] {
  if (branch === undefined) return rows.map((row) => [row, undefined]);
  const [name, ...rest] = branch ?? [];
  const onPath = name === undefined ? [] : bestMatches(name, rows);
  return rows.map((row) => [row, onPath.includes(row) ? rest : null]);
}

/** The requests that reading `tree` again would take, as far as it is known. */
export function costOfTree(fallbacks: QueryFallbacks, { notebooks, groups, unreadIds }: Tree): number {
  const asksEveryGroup = fallbacks.inUse('tree') === TREE_QUERIES.length - 1;
  const holdersOfGroups = groups.flatMap(({ parentGroupId }) => parentGroupId ?? []);
  const asked = asksEveryGroup ? groups.map(({ id }) => id) : holdersOfGroups;
  return 1 + Math.floor(notebooks.length / BATCH) + new Set([...asked, ...unreadIds]).size;
}

/** What lies directly in a notebook or group, by two plain lists. Its groups are left unread. */
export async function readLevel(reads: Reads, place: Place): Promise<Tree> {
  const sections = await reads.all(`${pathTo(place)}/sections`, TOP, Containers);
  const groups = await reads.all(`${pathTo(place)}/sectionGroups`, TOP, Containers);
  return {
    notebooks: [],
    groups: groups.map((row) => toGroup(row, place)),
    sections: sections.map((row) => toSection(row, place)),
    unreadIds: groups.map(({ id }) => id),
  };
}

/** Two requests for the notebook and for each group, none with `$expand`, which can fail for minutes on end. */
export async function readNotebookTree(reads: Reads, notebook: Notebook): Promise<Tree> {
  const reader = new TreeReader(reads, 'plain');
  const place = { root: notebook.root, notebookId: notebook.id, parentGroupId: null };
  const sections = await reader.sections(place);
  return join([{ notebooks: [notebook] }, await reader.below(place, { sections, groups: null })]);
}

type QueryStyle = 'expanding' | 'plain';

class TreeReader {
  readonly #reads: Reads;
  readonly #style: QueryStyle;

  constructor(reads: Reads, style: QueryStyle) {
    this.#reads = reads;
    this.#style = style;
  }

  sections(place: Place): Promise<ContainerRow[]> {
    return this.#reads.all(`${pathTo(place)}/sections`, TOP, Containers);
  }

  #groups(place: Place): Promise<GroupRow[]> {
    const list = (query: string) => this.#reads.all(`${pathTo(place)}/sectionGroups`, query, Groups);
    return this.#style === 'plain' ? list(TOP) : this.#reads.fallbacks.read('groups', GROUP_QUERIES, list);
  }

  /** Everything under `place`. A listing that fails marks its container unread, and stops nothing else. */
  async below(place: Place, known: Children, branch?: Branch): Promise<Tree> {
    const [sections, groups] = await Promise.all([
      known.sections ?? (branch === null ? undefined : ignoreFailure(this.sections(place))),
      known.groups ??
        (branch === null || branch?.length === 0 ? undefined : ignoreFailure(this.#groups(place))),
    ]);
    const branches = follow(groups ?? [], branch).map(([row, rest]) =>
      this.below(
        { ...place, parentGroupId: row.id },
        { sections: wholeSections(row), groups: row.sectionGroups?.length === 0 ? [] : null },
        rest,
      ),
    );
    const own = {
      sections: sections?.map((row) => toSection(row, place)),
      groups: groups?.map((row) => toGroup(row, place)),
      unreadIds: sections && groups ? [] : [place.parentGroupId ?? place.notebookId],
    };
    return join([own, ...(await Promise.all(branches))]);
  }
}

const pathTo = ({ root, notebookId, parentGroupId }: Place): string =>
  parentGroupId
    ? pathOf('sectionGroup', { root, id: parentGroupId })
    : pathOf('notebook', { root, id: notebookId });

/** Expanded rows, or null if they may be only the first batch. */
const whole = <Row>(rows: Row[] | null, nextLink: string | null): Row[] | null =>
  nextLink || rows?.length === BATCH ? null : rows;

const wholeSections = (row: GroupRow) => whole(row.sections, row['sections@odata.nextLink']);

const join = (parts: Partial<Tree>[]): Tree => ({
  notebooks: parts.flatMap((part) => part.notebooks ?? []),
  groups: parts.flatMap((part) => part.groups ?? []),
  sections: parts.flatMap((part) => part.sections ?? []),
  unreadIds: parts.flatMap((part) => part.unreadIds ?? []),
});
