import { getMultipartBoundary, MultipartParseError, parseMultipart } from '@remix-run/multipart-parser';
import { z } from 'zod';
import { json, Refusal, type SimulatedReply } from '../exchange.ts';
import { badRequest, itemOf, jsonBody, mediaTypeOf, pageOf, parseJson, type Call } from './call.ts';
import { eTagOf } from './content.ts';
import { normalisePage } from './html/normalise.ts';
import { withInkMarker } from './html/page-html.ts';
import { Commands, patchPage } from './html/patch.ts';
import type { Resource } from './literal.ts';
import { itemRow } from './rows.ts';
import { notebookOf, pathOf, type Item, type Page, type Parent, type Section } from './tree.ts';

const MOST = { bytes: 4 * 1024 * 1024, parts: 6, images: 30, printouts: 5, imagesOnPage: 150 };
const INK_PART = 'presentation-onenote-inkml';
const NOTEBOOK_NAMES = { longest: 128, banned: /[?*\\/:<>|'"]/ };
const CHILD_NAMES = { longest: 50, banned: /[?*\\/:<>|'"&#%~]/ };

function writable<T extends Item>(item: T): T {
  if (notebookOf(item).userRole === 'Reader')
    throw new Refusal(403, '40002', 'The user may not change this.');
  return item;
}

/** Makes a write to `section` or one of its pages, unless it follows the last one too closely. */
export function spaced({ account }: Call, section: Section, write: () => SimulatedReply): SimulatedReply {
  const { clock, quirks } = account;
  const collides = clock.now() - (section.writtenAt ?? -Infinity) < quirks.writeGap;
  const reply = collides && !quirks.collisionsLand ? undefined : write();
  if (reply) section.writtenAt = clock.now();
  if (collides || !reply) throw new Refusal(409, '30103', 'There are too many writes at once.');
  return reply;
}

function checkETag({ account, request }: Call, page: Page): void {
  const given = request.headers['if-match'];
  if (given === undefined) return;
  if (account.quirks.eTags === 'none') throw badRequest('No read gave an ETag.');
  if (given !== eTagOf(page.html(), page.inkml))
    throw new Refusal(412, 'PreconditionFailed', 'The page has changed.');
}

export function sectionTakingPages(call: Call, id: string): Section {
  const section = writable(itemOf(call, 'section', id));
  if (section.encrypted) throw new Refusal(403, '10004', 'The section is protected by a password.');
  if (section.full) throw new Refusal(507, '30102', 'The section has reached its maximum size.');
  return section;
}

function newName(call: Call, rules: typeof CHILD_NAMES, siblings: { name: string }[]): string {
  const { displayName: name } = jsonBody(call, z.strictObject({ displayName: z.string() }));
  if (!name.trim()) throw new Refusal(400, '20152', 'The name is empty.');
  if (rules.banned.test(name))
    throw new Refusal(400, '20153', 'The name holds a character that is not allowed.');
  if (name.startsWith(' ')) throw new Refusal(400, '20154', 'The name starts with a space.');
  if (name.length > rules.longest) throw new Refusal(400, '20155', 'The name is too long.');
  if (siblings.some((sibling) => sibling.name.toLowerCase() === name.toLowerCase())) {
    throw new Refusal(409, '20117', 'An item with this name already exists in this location.');
  }
  return name;
}

export function createNotebook(call: Call): SimulatedReply {
  const { label, notebooks } = call.root;
  const name = newName(call, NOTEBOOK_NAMES, notebooks);
  return json(itemRow(call, call.account.addFolder(label ? `${label}/${name}` : name)), 201);
}

export function createChild(call: Call, parent: Parent, type: 'section' | 'sectionGroup'): SimulatedReply {
  writable(parent);
  const name = newName(call, CHILD_NAMES, type === 'section' ? parent.sections : parent.groups);
  const path = `${pathOf(parent)}/${name}`;
  return json(
    itemRow(call, type === 'section' ? call.account.addSection(path) : call.account.addFolder(path)),
    201,
  );
}

function multipartParts({ request }: Call): Record<string, Resource> {
  const malformed = new Refusal(400, '20002', 'The multipart body is malformed.');
  const boundary = getMultipartBoundary(request.headers['content-type'] ?? '');
  if (!boundary) throw malformed;
  const parts = new Map<string, Resource>();
  try {
    for (const { name, mediaType, bytes } of parseMultipart(request.body, {
      boundary,
      maxFileSize: MOST.bytes,
    })) {
      if (!name || !mediaType || parts.has(name)) throw malformed;
      parts.set(name, { mimeType: mediaType, bytes });
    }
  } catch (error) {
    throw error instanceof MultipartParseError ? malformed : error;
  }
  if (parts.size > MOST.parts) throw new Refusal(400, '20009', 'The request has too many parts.');
  return Object.fromEntries(parts);
}

const textOf = (part: Resource): string => Buffer.from(part.bytes).toString();

/** The main text of a write, sent alone as `type` or as the part `name` beside binaries. */
function payload(call: Call, name: string, type: string): { text: string; parts: Record<string, Resource> } {
  const { request } = call;
  if (request.body.length > MOST.bytes) throw new Refusal(413, '20008', 'The request is too large.');
  if (mediaTypeOf(request) === type) return { text: request.body.toString(), parts: {} };
  if (mediaTypeOf(request) !== 'multipart/form-data')
    throw badRequest(`The body must be ${type} or multipart.`);
  const { [name]: main, ...parts } = multipartParts(call);
  if (main?.mimeType !== type) throw new Refusal(400, '20001', `A ${type} part named ${name} is required.`);
  return { text: textOf(main), parts };
}

function limitImages(html: string, most: number): void {
  const count = (pattern: RegExp) => html.match(pattern)?.length ?? 0;
  if (count(/<img\b/gi) > most || count(/<img\b[^>]*data-render-src=/gi) > MOST.printouts) {
    throw new Refusal(400, '20011', 'There are too many images.');
  }
}

export function createPage(call: Call, sectionId: string): SimulatedReply {
  const { account } = call;
  const section = sectionTakingPages(call, sectionId);
  const { text, parts } = payload(call, 'Presentation', 'text/html');
  limitImages(text, MOST.images);
  const kept = new Map<string, Resource>();
  const input = account.contents.input('api', parts, section, kept);
  const html = account.contents.renumbered(normalisePage(text, input, account.clock.now()));
  const inkml = parts[INK_PART] && textOf(parts[INK_PART]);
  const resources = Object.fromEntries(kept);
  const literal = { html: inkml ? withInkMarker(html) : html, inkml, resources };
  return spaced(call, section, () => json(itemRow(call, account.addPage(section, literal)), 201));
}

export function patchContent(call: Call, id: string): SimulatedReply {
  const { account } = call;
  const page = writable(pageOf(call, id));
  checkETag(call, page);
  const { text, parts } = payload(call, 'Commands', 'application/json');
  const commands = parseJson(text, Commands);
  limitImages(commands.map(({ content }) => content).join(''), MOST.images);
  const kept = new Map<string, Resource>();
  const input = account.contents.input('api', parts, page.parent, kept);
  const patched = patchPage(page.html(), commands, input, account.quirks.replacing);
  limitImages(patched, MOST.imagesOnPage);
  const retitling = commands.filter(({ target }) => target === 'title');
  return spaced(call, page.parent, () => {
    account.editPage(page, {
      html: account.contents.renumbered(patched),
      resources: Object.fromEntries(kept),
      title: retitling.at(-1)?.content,
      keepStamp: retitling.length === commands.length,
    });
    return { status: 204 };
  });
}

export function deletePage(call: Call, id: string): SimulatedReply {
  const page = writable(pageOf(call, id));
  return spaced(call, page.parent, () => {
    call.account.deletePage(page);
    return { status: 204 };
  });
}
