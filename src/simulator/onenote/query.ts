import { Refusal } from '../exchange.ts';
import { badQuery, parseFilter, type Row } from './filter.ts';
import type { Item } from './tree.ts';

type ItemType = Item['type'];

export interface Query {
  select?: string[];
  expand?: Map<string, Query>;
  filter?: (row: Row) => boolean;
  orderBy?: { property: string; descending: boolean }[];
  top?: number;
  skip?: number;
  count?: boolean;
  pageLevel?: boolean;
}

const COMMON = ['id', 'self', 'createdDateTime', 'lastModifiedDateTime'];
const CONTAINER = [...COMMON, 'displayName', 'createdBy', 'lastModifiedBy'];
const PROPERTIES: Record<ItemType, string[]> = {
  notebook: [...CONTAINER, 'isDefault', 'isShared', 'userRole', 'links', 'sectionsUrl', 'sectionGroupsUrl'],
  sectionGroup: [...CONTAINER, 'sectionsUrl', 'sectionGroupsUrl'],
  section: [...CONTAINER, 'isDefault', 'links', 'pagesUrl'],
  page: [...COMMON, 'title', 'createdByAppId', 'contentUrl', 'links', 'level', 'order'],
};

const CHILDREN = { sections: 'section', sectionGroups: 'sectionGroup' } as const;
const PARENTS = { parentNotebook: 'notebook', parentSectionGroup: 'sectionGroup' } as const;
const RELATIONS: Record<ItemType, Record<string, ItemType>> = {
  notebook: CHILDREN,
  sectionGroup: { ...CHILDREN, ...PARENTS },
  section: PARENTS,
  page: { parentSection: 'section', parentNotebook: 'notebook' },
};

/** Splits at each `separator` outside parentheses and quotes. */
function splitOutside(text: string, separator: string): string[] {
  const pieces = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|./gs)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === separator && depth === 0) pieces.push('');
    else pieces[pieces.length - 1] += token;
  }
  if (depth !== 0) throw badQuery('The parentheses do not match.');
  return pieces.map((piece) => piece.trim());
}

function wholeNumber(name: string, value: string): number {
  if (!/^\d+$/.test(value)) throw new Refusal(400, '20128', `${name} must be a whole number.`);
  return Number(value);
}

export function flag(name: string, value: string): boolean {
  if (value !== 'true' && value !== 'false')
    throw new Refusal(400, '20128', `${name} must be true or false.`);
  return value === 'true';
}

export const unsupportedOption = (name: string): Refusal =>
  new Refusal(400, '20108', `The query option ${name} is not supported here.`);

interface Place {
  type: ItemType;
  many: boolean;
  /** The relations expanded on the way here. */
  via?: string[];
  allowsPageLevel?: boolean;
}

/** Parses OData query options, and refuses those that OneNote does not take at this place. */
export function parseQuery(options: Iterable<[string, string]>, place: Place): Query {
  const { type, many, allowsPageLevel } = place;
  const query: Query = {};
  const seen = new Set<string>();
  const known = (name: string, others: string[] = []) => {
    if (![...PROPERTIES[type], ...others].includes(name))
      throw badQuery(`A ${type} has no property "${name}".`);
    return name;
  };

  for (const [name, value] of options) {
    if (seen.has(name)) throw badQuery(`${name} is given twice.`);
    seen.add(name);
    if (name === '$select') {
      query.select = splitOutside(value, ',').map((each) => known(each, Object.keys(RELATIONS[type])));
    } else if (name === '$expand') {
      query.expand = new Map(splitOutside(value, ',').map((clause) => parseExpansion(clause, place)));
    } else if (name === 'pagelevel' && allowsPageLevel) query.pageLevel = flag(name, value);
    else if (!many) throw unsupportedOption(name);
    else if (name === '$filter') query.filter = parseFilter(value, PROPERTIES[type]);
    else if (name === '$top') query.top = wholeNumber(name, value);
    else if (name === '$skip') query.skip = wholeNumber(name, value);
    else if (name === '$count') query.count = flag(name, value);
    else if (name === '$orderby') {
      query.orderBy = splitOutside(value, ',').map((key) => ({
        property: known(key.replace(/ +(asc|desc)$/, '')),
        descending: key.endsWith(' desc'),
      }));
    } else throw unsupportedOption(name);
  }
  const used = [...(query.select ?? []), ...(query.orderBy ?? []).map(({ property }) => property)];
  if (!query.pageLevel && used.some((name) => name === 'level' || name === 'order')) {
    throw badQuery('level and order need pagelevel=true.');
  }
  if ((query.top ?? 0) > 100) throw new Refusal(400, '20129', 'The limit of 100 for $top has been exceeded.');
  return query;
}

function parseExpansion(clause: string, { type, via = [] }: Place): [string, Query] {
  const [, relation = clause, nested] = /^(\w+)\((.*)\)$/s.exec(clause) ?? [];
  const related = Object.hasOwn(RELATIONS[type], relation) ? RELATIONS[type][relation] : undefined;
  if (!related) throw badQuery(`A ${type} cannot expand "${relation}".`);
  if (via.length === 2) throw badQuery('$expand goes two levels deep at most.');
  const many = relation in CHILDREN;
  const turnsBack = via.some((earlier) => Object.hasOwn(CHILDREN, earlier) !== many);
  if (turnsBack) throw badQuery('$expand may not be circular.');
  const options = (nested === undefined ? [] : splitOutside(nested, ';')).map((option): [string, string] => {
    const [name = '', ...value] = option.split('=');
    if (name !== '$select' && name !== '$expand') throw unsupportedOption(name);
    return [name, value.join('=')];
  });
  return [relation, parseQuery(options, { type: related, many, via: [...via, relation] })];
}
