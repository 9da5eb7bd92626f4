/** Makes a deleted page anew from what the trash kept of it. */
import { isTag, Text, type ChildNode, type Element } from 'domhandler';
import { findAll, findOne, replaceElement } from 'domutils';
import { limits } from '../../core/limits.ts';
import { isNamed, parseHtml, styleOf } from '../html.ts';
import type { Resource } from '../model.ts';
import { parsePage } from '../parse.ts';
import { resourceOf } from '../resources.ts';
import { Changes } from './changes.ts';
import type { NewPage } from './create.ts';
import { element, toXhtml } from './elements.ts';
import { equationsAsText } from './maths-input.ts';
import { Media, MOST_FILES, MOST_PICTURES, PART_HEADERS } from './media.ts';
import type { WritePlan } from './plan.ts';
import { withMediaAsInput } from './resent.ts';

export interface RestoredPage extends NewPage {
  /** False if the ink is too large to go with the page. Graph takes ink at no other time. */
  hasRoomForInk: boolean;
  /** How many pictures and files a paragraph stands in for, until `planRefill` replaces it. */
  deferred: number;
}

export interface RefillPlan extends WritePlan {
  /** How many stand-ins it leaves for another request. */
  deferred: number;
}

/** By resource id, in bytes. */
type Sizes = Record<string, number>;

const STAND_IN = /^restoring-(\d+)$/;
/** Left free for the commands or attributes around the files. */
const SLACK = 16 * 1024;

const mediaIn = (nodes: ChildNode[]): Element[] =>
  findAll((node) => /^(?:img|object)$/.test(node.name) && resourceOf(node) !== null, nodes);
const nameOf = ({ name }: Resource): string => name ?? 'a picture';
const isTooLarge = (size: number): boolean => size > limits.writeBytes - SLACK;

/** What one request has room for. */
class Room {
  #bytes: number;
  #parts = MOST_FILES;
  #inlined = 0;

  constructor(bytes: number) {
    this.#bytes = bytes;
  }

  /** For a picture in a PATCH, which can travel in the text as base64 and then needs no part. */
  takeInline(size: number): boolean {
    const encoded = Math.ceil((size * 4) / 3) + PART_HEADERS;
    if (this.#inlined === MOST_PICTURES - MOST_FILES || encoded > this.#bytes) return false;
    this.#bytes -= encoded;
    this.#inlined++;
    return true;
  }

  take(size: number): boolean {
    if (this.#parts === 0 || size + PART_HEADERS > this.#bytes) return false;
    this.#bytes -= size + PART_HEADERS;
    this.#parts--;
    return true;
  }
}

/** A floating picture's stand-in is an outline in its place, which is the only way to put something there later. */
function standIn(node: Element, text: string, attributes: Record<string, string>): Element {
  const paragraph = element('p', attributes, [new Text(text)]);
  return styleOf(node).get('position') === 'absolute'
    ? element('div', { style: node.attribs.style! }, [paragraph])
    : paragraph;
}

/** The request that creates the page again, with its ink of `inkBytes` and as many of its files as fit. */
export function prepareRestore(original: string, sizes: Sizes, inkBytes: number): RestoredPage {
  const source = parseHtml(original);
  const { children } = source;
  const free = limits.writeBytes - SLACK - Buffer.byteLength(original);
  const room = new Room(free);
  const hasRoomForInk = inkBytes === 0 || room.take(inkBytes);
  const media = new Media();
  let deferred = 0;
  for (const [index, node] of mediaIn(children).entries()) {
    const resource = resourceOf(node)!;
    const size = sizes[resource.id] ?? 0;
    if (node.attribs['data-options']?.includes('printout'))
      media.notes.add('Printouts came back as plain pictures.');
    if (room.take(size)) continue;
    if (isTooLarge(size)) {
      media.notes.add(`Not restored, being larger than the 4 MB that OneNote takes: ${nameOf(resource)}.`);
      replaceElement(node, standIn(node, `(Too large to restore: ${nameOf(resource)})`, {}));
    } else {
      deferred++;
      replaceElement(
        node,
        standIn(node, `(Being restored: ${nameOf(resource)})`, { 'data-id': `restoring-${index}` }),
      );
    }
  }
  equationsAsText(source, media.notes);
  if (/<!--[^>]*failed/i.test(original))
    media.notes.add('Content that OneNote could not export did not come back.');

  const named = (name: string) => findOne((node) => node.name === name, children);
  const created = findOne((node) => node.name === 'meta' && node.attribs.name === 'created', children);
  const head = [named('title'), created, element('meta', { charset: 'utf-8' })].filter(
    (node) => node !== null,
  );
  const body = (named('body')?.children ?? []).flatMap((node) => withMediaAsInput(node, media));
  const document = element('html', {}, [
    element('head', {}, head),
    element('body', { ...named('body')?.attribs, 'data-absolute-enabled': 'true' }, body),
  ]);
  const html = `<!DOCTYPE html>${toXhtml([document])}`;
  return { html, parts: [], copies: media.copies, notes: [...media.notes], hasRoomForInk, deferred };
}

/** Replaces as many stand-ins on the restored page as one request can. */
export function planRefill(original: string, sizes: Sizes, html: string): RefillPlan {
  const page = parsePage(html);
  const wanted = mediaIn(parseHtml(original).children);
  const media = new Media();
  const changes = new Changes(page, media);
  const room = new Room(limits.writeBytes - SLACK + PART_HEADERS);
  const sources = page.outlines.flatMap(({ source }) => source).filter(isTag);
  let deferred = 0;
  for (const paragraph of findAll((node) => isNamed(node, /^p$/), sources)) {
    const node = wanted[Number(STAND_IN.exec(paragraph.attribs['data-id'] ?? '')?.[1])];
    if (!node) continue;
    const size = sizes[resourceOf(node)!.id] ?? 0;
    if (!(node.name === 'img' && room.takeInline(size)) && !room.take(size)) {
      deferred++;
      continue;
    }
    delete node.attribs.style;
    changes.discard(paragraph);
    changes.insert(paragraph, 'before', withMediaAsInput(node, media));
  }
  return { ...changes.plan(), deferred };
}
