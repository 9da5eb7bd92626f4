import { unescape } from 'node:querystring';
import { z } from 'zod';
import { json, Refusal, type SimulatedReply } from '../exchange.ts';
import { badRequest, itemOf, jsonBody, notFound, pageOf, unlocked, type Call } from './call.ts';
import { linksOf, notebookUrl } from './links.ts';
import { parseQuery } from './query.ts';
import { graphTime, itemRow, linksRow, listReply } from './rows.ts';
import { requireScope } from './scopes.ts';
import { sectionsUnder, type Item, type Notebook, type Page, type Parent, type Section } from './tree.ts';

/** Microsoft does not publish the true number. */
const MOST_SECTIONS_FOR_ALL_PAGES = 10;

const unknownError = (): Refusal =>
  new Refusal(500, '19999', 'Something failed, the API cannot share any more.');

function list(call: Call, type: Item['type'], items: Item[], allowsPageLevel = false): SimulatedReply {
  return listReply(
    call,
    items,
    parseQuery(call.request.url.searchParams, { type, many: true, allowsPageLevel }),
  );
}

export const listNotebooks = (call: Call): SimulatedReply => list(call, 'notebook', call.root.notebooks);

export function getContainer(call: Call, type: Parent['type'] | 'section', id: string): SimulatedReply {
  const query = parseQuery(call.request.url.searchParams, { type, many: false });
  return json(itemRow(call, itemOf(call, type, id), query));
}

export function listChildren(call: Call, parent: Parent, type: 'section' | 'sectionGroup'): SimulatedReply {
  return list(call, type, type === 'section' ? parent.sections : parent.groups);
}

export function listAllSections(call: Call): SimulatedReply {
  const filter = call.request.url.searchParams.get('$filter');
  if (!filter || /tolower\(displayName\) +eq/.test(filter)) throw unknownError();
  return list(call, 'section', call.root.notebooks.flatMap(sectionsUnder));
}

export function listAllSectionGroups(): never {
  throw unknownError();
}

function listedPages(section: Section, now: number): Page[] {
  if (section.listsAsEmpty) return [];
  const ghosts = section.ghosts.filter(({ until }) => now < until).map(({ page }) => page);
  return [...section.pages, ...ghosts].filter(({ unlistedUntil = now }) => unlistedUntil <= now);
}

export function listPages(call: Call, sectionId: string): SimulatedReply {
  const section = unlocked(itemOf(call, 'section', sectionId));
  return list(call, 'page', listedPages(section, call.account.clock.now()), true);
}

export function listAllPages(call: Call): SimulatedReply {
  const sections = call.root.notebooks.flatMap(sectionsUnder);
  if (sections.length > MOST_SECTIONS_FOR_ALL_PAGES) {
    throw new Refusal(400, '20266', 'There are too many sections. Get pages one section at a time.');
  }
  const open = sections.filter((section) => !section.encrypted);
  return list(
    call,
    'page',
    open.flatMap((section) => listedPages(section, call.account.clock.now())),
  );
}

export function getPage(call: Call, id: string): SimulatedReply {
  const query = parseQuery(call.request.url.searchParams, {
    type: 'page',
    many: false,
    allowsPageLevel: true,
  });
  const page = pageOf(call, id);
  const untitled = call.account.clock.now() < (page.untitledUntil ?? -Infinity);
  return json(itemRow(call, page, query, untitled ? { title: '' } : {}));
}

export function recentNotebooks(call: Call, includePersonal: boolean): SimulatedReply {
  if (call.root.type !== 'user') throw badRequest('Only a user has recent notebooks.');
  const personal = call.account.kind === 'personal';
  const lastUse = (notebook: Notebook) =>
    Math.max(notebook.created, ...sectionsUnder(notebook).map((section) => section.modified));
  const value = call.account
    .notebooks()
    .filter((notebook) => includePersonal || notebook.root.type !== 'user')
    .sort((a, b) => lastUse(b) - lastUse(a))
    .map((notebook) => ({
      displayName: notebook.name,
      lastAccessedTime: graphTime(lastUse(notebook)),
      sourceService: personal ? 'OneDrive' : 'OneDriveForBusiness',
      links: linksRow(notebook),
    }));
  return json({ value });
}

/** Finds a notebook of any root, and describes it in the property names of an older API. */
export function notebookFromWebUrl(call: Call): SimulatedReply {
  const { webUrl } = jsonBody(call, z.strictObject({ webUrl: z.string() }));
  const plain = (url: string) => unescape(url.replace(/^onenote:|\/$/g, '')).toLowerCase();
  const notebook = call.account
    .notebooks()
    .find((each) => [notebookUrl(each), linksOf(each).web].map(plain).includes(plain(webUrl)));
  if (!notebook) throw notFound();
  requireScope(call.account, call.grant, notebook.root, 'read');
  const { displayName, createdDateTime, lastModifiedDateTime, ...rest } = itemRow(call, notebook);
  return json({
    ...rest,
    name: displayName,
    createdTime: createdDateTime,
    lastModifiedTime: lastModifiedDateTime,
  });
}
