import { json, type SimulatedReply } from '../exchange.ts';
import { rootUrl, type Call } from './call.ts';
import { compare, type Row } from './filter.ts';
import { linksOf } from './links.ts';
import type { Query } from './query.ts';
import { notebookOf, reported, rootOf, type Item, type Notebook, type Page, type Section } from './tree.ts';

const PAGES_BY_DEFAULT = 20;
const NEWEST_FIRST = [{ property: 'lastModifiedDateTime', descending: true }];
const BY_NAME = [{ property: 'displayName', descending: false }];
const DEFAULT_RELATIONS = {
  notebook: [],
  sectionGroup: ['parentNotebook', 'parentSectionGroup'],
  section: ['parentNotebook', 'parentSectionGroup'],
  page: ['parentSection'],
};

export const graphTime = (time: number): string => `${new Date(time).toISOString().slice(0, 19)}Z`;

export const selfUrl = (call: Call, item: Item): string =>
  `${rootUrl(call, rootOf(item))}/${item.type}s/${item.id}`;

export function linksRow(item: Notebook | Section | Page): Row {
  const { client, web } = linksOf(item);
  return { oneNoteClientUrl: { href: client }, oneNoteWebUrl: { href: web } };
}

/** Every property of `item`, as a listing reports it. */
function propertiesOf(call: Call, item: Item, { pageLevel }: Query): Row {
  const now = call.account.clock.now();
  const self = selfUrl(call, item);
  const common = {
    id: item.id,
    self,
    createdDateTime: graphTime(item.created),
    lastModifiedDateTime: graphTime(item.modified),
  };
  if (item.type === 'page') {
    return {
      ...common,
      title: reported(item.title, item.staleTitle, now),
      createdByAppId: '',
      contentUrl: `${self}/content`,
      links: call.account.quirks.pagesLackLinks ? null : linksRow(item),
      ...(pageLevel && { level: item.level, order: Math.max(0, item.parent.pages.indexOf(item)) }),
    };
  }

  const [own] = call.account.roots;
  const author = { user: { id: own.id, displayName: call.grant.username } };
  const container = { ...common, displayName: item.name, createdBy: author, lastModifiedBy: author };
  if (item.type === 'section') {
    return {
      ...container,
      displayName: reported(item.name, item.staleName, now),
      isDefault: item === own.notebooks[0]?.sections[0],
      pagesUrl: `${self}/pages`,
      links: linksRow(item),
    };
  }
  const folder = { ...container, sectionsUrl: `${self}/sections`, sectionGroupsUrl: `${self}/sectionGroups` };
  if (item.type === 'sectionGroup') return folder;
  return {
    ...folder,
    isDefault: item === own.notebooks[0],
    isShared: item.userRole !== 'Owner',
    userRole: item.userRole,
    links: linksRow(item),
  };
}

function related(call: Call, item: Item, relation: string, query: Query): unknown {
  if ('groups' in item && !relation.startsWith('parent')) {
    return window(call, relation === 'sections' ? item.sections : item.groups, query, false).rows;
  }
  const parent = relation === 'parentNotebook' || item.type === 'notebook' ? notebookOf(item) : item.parent;
  if (relation === 'parentSectionGroup' && parent.type === 'notebook') return null;
  return shape(call, parent, propertiesOf(call, parent, query), query, false);
}

/** Parents come unasked only at the top level, and only while the query names no relations or properties of its own. */
function shape(call: Call, item: Item, properties: Row, { select, expand }: Query, topLevel: boolean): Row {
  const selected = (name: string) => !select || select.includes(name);
  const row = Object.fromEntries(Object.entries(properties).filter(([name]) => selected(name)));
  const unasked = topLevel ? DEFAULT_RELATIONS[item.type].filter(selected) : [];
  const brief: Query = { select: ['id', 'displayName', 'self'] };
  for (const [relation, query] of expand ?? unasked.map((name) => [name, brief] as const)) {
    row[relation] = related(call, item, relation, query);
  }
  return row;
}

function window(call: Call, items: Item[], query: Query, topLevel: boolean): { rows: Row[]; total: number } {
  const pages = items[0]?.type === 'page';
  const { filter, orderBy = pages ? NEWEST_FIRST : BY_NAME, skip = 0 } = query;
  const { top = pages ? PAGES_BY_DEFAULT : Infinity } = query;
  const folded = (value: unknown) => (typeof value === 'string' ? value.toLowerCase() : value);
  const inOrder = (a: Row, b: Row) =>
    orderBy
      .map(
        ({ property, descending }) =>
          compare(folded(a[property]), folded(b[property])) * (descending ? -1 : 1),
      )
      .find(Boolean) ?? 0;
  const matching = items
    .map((item) => ({ item, properties: propertiesOf(call, item, query) }))
    .filter(({ properties }) => filter?.(properties) ?? true)
    .sort((a, b) => inOrder(a.properties, b.properties));
  const rows = matching
    .slice(skip, skip + top)
    .map(({ item, properties }) => shape(call, item, properties, query, topLevel));
  return { rows, total: matching.length };
}

/** One item. `overrides` stand in for its true properties. */
export const itemRow = (call: Call, item: Item, query: Query = {}, overrides: Row = {}): Row =>
  shape(call, item, { ...propertiesOf(call, item, query), ...overrides }, query, true);

/** With `$top` there is no link to the rest, however many rows are left. */
export function listReply(call: Call, items: Item[], query: Query): SimulatedReply {
  const { rows, total } = window(call, items, query, true);
  const sent = (query.skip ?? 0) + rows.length;
  const next = new URL(call.request.url);
  next.searchParams.set('$skip', String(sent));
  return json({
    ...(query.count && { '@odata.count': total }),
    value: rows,
    ...(query.top === undefined && sent < total && { '@odata.nextLink': next.href }),
  });
}
