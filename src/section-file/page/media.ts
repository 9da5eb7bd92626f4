import { hash } from 'node:crypto';
import { lookup } from 'mime-types';
import { oneLine } from '../../page/paragraph.ts';
import type { FileResource } from '../model.ts';
import { Property } from '../schema.ts';
import type { Node, Space } from '../store/space.ts';
import type { Source } from '../store/store.ts';
import { pixelsOf } from '../store/values.ts';
import { element, printable } from './markup.ts';

/** A picture's name and extension are often wrong, so its first bytes decide. They are in hex here. */
const PICTURE_TYPES: [RegExp, string][] = [
  [/^89504e47/, 'image/png'],
  [/^ffd8ff/, 'image/jpeg'],
  [/^47494638/, 'image/gif'],
  [/^424d/, 'image/bmp'],
  [/^(?:49492a00|4d4d002a)/, 'image/tiff'],
  [/^52494646.{8}57454250/, 'image/webp'],
  [/^01000000.{72}20454d46/, 'image/emf'],
  [/^d7cdc69a/, 'image/wmf'],
];
const SIGNATURE_BYTES = 44;
const UNKNOWN_TYPE = 'application/octet-stream';

/** Of Graph's form, which is all that `page/` looks at. Nothing is ever fetched from it. */
const addressOf = ({ id }: FileResource) =>
  `https://graph.microsoft.com/v1.0/me/onenote/resources/${id}/$value`;

/** What the layout adds to an element. */
export type Placement = { style: string; 'data-tag': string };

export function shownSize(picture: Node): { width: number | undefined; height: number | undefined } {
  const side = (shown: number, own: number) =>
    Math.round(pixelsOf(picture, shown) || pixelsOf(picture, own) || 0);
  return {
    width: side(Property.width, Property.pictureWidth) || undefined,
    height: side(Property.height, Property.pictureHeight) || undefined,
  };
}

/** Writes the pictures and attachments of one page, and gathers their bytes. */
export class Media {
  readonly #space: Space;
  readonly #resources = new Map<string, FileResource>();
  #missing = 0;

  constructor(space: Space) {
    this.#space = space;
  }

  get resources(): FileResource[] {
    return [...this.#resources.values()];
  }

  get warnings(): string[] {
    if (this.#missing === 0) return [];
    return [`The file lacks the bytes of ${this.#missing} of the page's pictures and attachments.`];
  }

  picture(node: Node, placement: Placement): string {
    const { properties } = node;
    // A printout's own file can be the whole XPS document, while its web picture is this page of it.
    const [bytes] = [Property.webPictureFile, Property.pictureFile]
      .map((property) => this.#space.file(node, property))
      .filter((file) => !!file?.length)
      .toSorted((a, b) => Number(!pictureType(a!)) - Number(!pictureType(b!)));
    const text = printable(properties.text(Property.text) ?? '').trim();
    const description = properties.text(Property.altText) ?? '';
    const resource = this.#add(bytes, {
      name: fileName(properties.text(Property.pictureName)),
      mimeType: (bytes && pictureType(bytes)) ?? UNKNOWN_TYPE,
      text: text || null,
    });
    const isPrintout = properties.flag(Property.isPrintout);
    const href = properties.text(Property.link);
    const picture = element('img', {
      alt: oneLine(description).includes(oneLine(text)) ? description : `${description}\n${text}`.trim(),
      ...shownSize(node),
      src: resource && addressOf(resource),
      'data-src-type': resource?.mimeType,
      'data-options': isPrintout && 'printout',
      'data-index': isPrintout && properties.integer(Property.printoutPage),
      'data-tag': placement['data-tag'],
      style: !href && placement.style,
    });
    // Only the outermost element gives a place on the page.
    return href ? element('div', { style: placement.style }, element('a', { href }, picture)) : picture;
  }

  attachment(node: Node, placement: Placement): string {
    const name = fileName(node.properties.text(Property.attachmentName));
    const mimeType = lookup(name ?? '') || UNKNOWN_TYPE;
    const resource = this.#add(this.#space.file(node, Property.attachmentFile), {
      name,
      mimeType,
      text: null,
    });
    return element('object', {
      'data-attachment': name,
      type: mimeType,
      data: resource && addressOf(resource),
      ...placement,
    });
  }

  #add(bytes: Buffer | undefined, about: Omit<FileResource, 'id' | 'bytes'>): FileResource | undefined {
    if (!bytes) {
      this.#missing++;
      return undefined;
    }
    const id = idOf(bytes, this.#space.source);
    if (!this.#resources.has(id)) this.#resources.set(id, { id, bytes, ...about });
    return this.#resources.get(id);
  }
}

/** For each section, by where the bytes lie in it: many pages can show one background picture. */
const knownIds = new WeakMap<Source, Map<string, string>>();

function idOf(bytes: Buffer, source: Source): string {
  if (!knownIds.has(source)) knownIds.set(source, new Map());
  const ids = knownIds.get(source)!;
  const place = `${bytes.byteOffset}+${bytes.length}`;
  if (!ids.has(place)) {
    source.budget.spendOutsidePage(bytes.length);
    ids.set(place, `file-${hash('sha256', bytes).slice(0, 32)}`);
  }
  return ids.get(place)!;
}

function pictureType(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, SIGNATURE_BYTES);
  return PICTURE_TYPES.find(([signature]) => signature.test(start))?.[1];
}

/** Without the folders of the author's computer. */
const fileName = (path = '') => printable(path).split(/[\\/]/).at(-1) || null;
