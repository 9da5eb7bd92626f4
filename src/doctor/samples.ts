import { isFailure, type Failure } from '../core/failure.ts';
import {
  stampOf,
  type Address,
  type Page,
  type PageContent,
  type Section,
  type Tree,
} from '../model/model.ts';
import type { OneNoteReader } from '../graph/onenote/reader.ts';
import { summarizeInk } from '../ink/summary.ts';
import { renderPage, type Resource } from '../page/render.ts';
import { attempt } from './verdicts.ts';

const SECTIONS = 3;
const PAGES = 4;

export interface Listing {
  section: Section;
  pages: Page[];
}

export interface Reading {
  page: Address;
  content: PageContent;
  hasInk: boolean;
  resources: Resource[];
}

/** What could be read, and what stood in the way of the rest. */
export interface Samples<T> {
  found: T[];
  failures: Failure[];
}

const newestFirst = <T extends Page | Section>(items: T[]): T[] =>
  items.toSorted((a, b) => stampOf(b) - stampOf(a));

const isWorthGoingOn = (failure: Failure): boolean =>
  !['budget_spent', 'throttled', 'sign_in'].includes(failure.code);

/** The sections changed last, and more of them for as long as none has shown a page. */
export async function listSections(reader: OneNoteReader, tree: Tree): Promise<Samples<Listing>> {
  const samples: Samples<Listing> = { found: [], failures: [] };
  for (const [index, section] of newestFirst(tree.sections).entries()) {
    if (index >= SECTIONS && samples.found.some(({ pages }) => pages.length > 0)) break;
    const pages = await attempt(reader.pages(section));
    if (isFailure(pages)) samples.failures.push(pages);
    else samples.found.push({ section, pages });
    if (!samples.failures.every(isWorthGoingOn)) break;
  }
  return samples;
}

/** The pages changed last, until handwriting and an attachment have both turned up. */
export async function readPages(reader: OneNoteReader, listings: Listing[]): Promise<Samples<Reading>> {
  const samples: Samples<Reading> = { found: [], failures: [] };
  const { found, failures } = samples;
  for (const { id } of newestFirst(listings.flatMap(({ pages }) => pages)).slice(0, PAGES)) {
    const reading = await attempt(readPage(reader, { root: 'me', id }));
    if (isFailure(reading)) failures.push(reading);
    else found.push(reading);
    const isEnough = found.some(({ hasInk }) => hasInk) && found.some(({ resources }) => resources[0]);
    if (isEnough || !failures.every(isWorthGoingOn)) break;
  }
  return samples;
}

async function readPage(reader: OneNoteReader, page: Address): Promise<Reading> {
  const content = await reader.content(page);
  const { resources } = renderPage(content.html, 'markdown');
  return { page, content, resources, hasInk: summarizeInk(content.inkml) !== null };
}
