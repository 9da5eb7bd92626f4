import { Text, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { unescape } from 'node:querystring';
import { Failure } from '../../core/failure.ts';
import type { Resource } from '../model.ts';
import { copyPartName } from '../patch.ts';
import { element } from './elements.ts';

export interface NewFile {
  name: string;
  mimeType: string;
  bytes: Uint8Array;
}

/** Graph takes six parts in a request, of which the page is one. */
export const MOST_FILES = 5;
/** Room for the boundaries and headers that a file adds to the request. */
export const PART_HEADERS = 512;
export const MOST_PICTURES = 30;
const PICTURE_TYPE = /^image\/(?:png|jpe?g|gif|bmp|tiff)$/i;

/** Resolves the pictures and files that a body refers to. */
export class Media {
  /** For the caller to pass on: what was written differently from how it was asked for. */
  readonly notes = new Set<string>();
  /** The pictures and files of other pages that it refers to, in the order of their parts. */
  readonly copies: Resource[] = [];
  readonly #shown: Resource[];
  readonly #files: NewFile[] | undefined;
  readonly #placed = new Set<NewFile>();
  #pictures = 0;

  /** `shown` describes what `resource:ID` may name. `files` is given for a new page only, and only for one does Graph fetch a web picture. */
  constructor(shown: Resource[] = [], files?: NewFile[]) {
    this.#shown = shown;
    this.#files = files;
    if (!files) return;
    if (files.length > MOST_FILES) throw tooManyFiles();
    if (new Set(files.map((file) => file.name.normalize())).size < files.length) {
      throw new Failure('bad_input', 'Two of the files have the same name.', 'Give each its own.');
    }
  }

  /** The request's parts. Their names are ours, so no file name reaches a header. */
  get parts(): NewFile[] {
    return (this.#files ?? []).map((file) => ({ ...file, name: this.#partName(file) }));
  }

  /** What to write for an `img`, `object` or `a`. Undefined for an ordinary link. */
  resolve(node: Element): ChildNode[] | undefined {
    const { src, data, href, alt = '' } = node.attribs;
    const url = src ?? data ?? href ?? '';
    if (url.startsWith('resource:')) return this.#copyShown(node, unescape(url.slice('resource:'.length)));
    if (node.name === 'a' && /^https?:/i.test(url) && textContent(node) === 'embedded content')
      return [element('iframe', { 'data-original-src': url })];
    const name = url.replace(/^name:|^\.\//, '');
    const file = this.#files?.find((given) =>
      [name, unescape(name)].some((wanted) => wanted.normalize() === given.name.normalize()),
    );
    if (file && node.name === 'img' && PICTURE_TYPE.test(file.mimeType))
      return [this.#picture(node.attribs, this.#place(file))];
    if (file) return labelled(labelOf(node), attachment(this.#place(file), file));
    if (node.name === 'a' && !url.startsWith('name:')) return undefined;

    const isOnWeb = /^https?:\/\//i.test(url);
    if (node.name === 'img' && (/^data:image\//i.test(url) || (isOnWeb && this.#files)))
      return [this.#picture(node.attribs, url)];
    if (isOnWeb) {
      this.notes.add(
        'A picture or file from the web was written as a link: OneNote fetches only pictures, and only for a new page.',
      );
      return [element('a', { href: url }, [new Text(alt || url)])];
    }
    throw new Failure(
      'bad_input',
      'The body refers to a picture or file that was not sent with it.',
      this.#files
        ? 'Pass it in files and refer to it as name:FILE_NAME, or use a data: or https: address for a picture.'
        : 'Give a picture as a data: address, or copy one that a read has shown as resource:ID. A new file can be attached only to a new page.',
    );
  }

  /** An `img` or `object` that shows a copy of `resource`. */
  copy(resource: Resource, attributes: Record<string, string>): Element {
    if (!this.copies.some(({ id }) => id === resource.id)) this.copies.push(resource);
    const src = `name:${copyPartName(this.copies.findIndex(({ id }) => id === resource.id))}`;
    if (resource.kind === 'image') return this.#picture(attributes, src);
    // Pictures that find no part of their own travel within the text.
    const files = this.copies.filter(({ kind }) => kind === 'file').length + (this.#files?.length ?? 0);
    if (files > MOST_FILES) throw tooManyFiles();
    return attachment(src, resource, attributes);
  }

  /** The files that the body did not mention, for the end of the page. */
  unplaced(): Element[] {
    return (this.#files ?? [])
      .filter((file) => !this.#placed.has(file))
      .map((file) =>
        PICTURE_TYPE.test(file.mimeType)
          ? this.#picture({ alt: file.name }, this.#place(file))
          : attachment(this.#place(file), file),
      );
  }

  #partName(file: NewFile): string {
    return `file${this.#files!.indexOf(file) + 1}`;
  }

  #place(file: NewFile): string {
    this.#placed.add(file);
    return `name:${this.#partName(file)}`;
  }

  #copyShown(node: Element, id: string): ChildNode[] {
    const label = labelOf(node);
    const isPicture = node.name === 'img';
    const givenName = node.attribs['data-attachment'] ?? label.replace(/^attachment(?:: |$)/, '');
    const resource = this.#shown.find((each) => each.id === id) ?? {
      id,
      kind: isPicture ? 'image' : 'file',
      name: isPicture ? null : givenName,
      mimeType: null,
    };
    if (resource.name === '') {
      throw new Failure(
        'bad_input',
        `Nothing was written: the name of resource:${id} is not known here.`,
        'Copy it as get_page_content shows it: [attachment: NAME](resource:ID) for a file, ![](resource:ID) for a picture.',
      );
    }
    if (resource.kind === 'image') return [this.copy(resource, isPicture ? node.attribs : { alt: label })];
    return labelled(givenName, this.copy(resource, {}));
  }

  #picture({ title: _title, ...attributes }: Record<string, string>, src: string): Element {
    if (++this.#pictures > MOST_PICTURES) {
      throw new Failure(
        'too_large',
        `OneNote takes at most ${MOST_PICTURES} pictures in one write.`,
        'Add the others with a later append.',
      );
    }
    return element('img', { ...attributes, src });
  }
}

const labelOf = (node: Element): string => (node.attribs.alt || textContent(node)).trim();

function attachment(
  data: string,
  { name, mimeType }: Pick<Resource, 'name' | 'mimeType'>,
  others = {},
): Element {
  const type = mimeType ?? 'application/octet-stream';
  return element('object', { ...others, data, 'data-attachment': name ?? 'attachment', type });
}

/** An attachment shows only its file's name, so other words go before it. */
const labelled = (label: string, file: Element): ChildNode[] =>
  label && label !== file.attribs['data-attachment'] ? [new Text(`${label} `), file] : [file];

const tooManyFiles = (): Failure =>
  new Failure(
    'too_large',
    `OneNote takes at most ${MOST_FILES} files in one write.`,
    'Spread them over several pages, or copy the others with a later append.',
  );
