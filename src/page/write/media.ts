import { Text, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import { unescape } from 'node:querystring';
import { Failure } from '../../core/failure.ts';
import { element } from './elements.ts';

export interface NewFile {
  name: string;
  mimeType: string;
  bytes: Uint8Array;
}

/** Graph takes six parts in a request, of which the page is one. */
const MOST_FILES = 5;
const MOST_PICTURES = 30;
const PICTURE_TYPE = /^image\/(?:png|jpe?g|gif|bmp|tiff)$/i;

/** Resolves the pictures and files that a body refers to. */
export class Media {
  /** For the caller to pass on: what was written differently from how it was asked for. */
  readonly notes = new Set<string>();
  readonly #files: NewFile[] | undefined;
  readonly #placed = new Set<NewFile>();
  #pictures = 0;

  /** `files` is given for a new page only: a PATCH has no parts, and Graph fetches no web picture for it. */
  constructor(files?: NewFile[]) {
    this.#files = files;
    if (!files) return;
    if (files.length > MOST_FILES) {
      throw new Failure(
        'too_large',
        `OneNote takes at most ${MOST_FILES} files with a new page.`,
        'Spread them over several pages.',
      );
    }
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
    const name = url.replace(/^name:|^\.\//, '');
    const file = this.#files?.find((given) =>
      [name, unescape(name)].some((wanted) => wanted.normalize() === given.name.normalize()),
    );
    if (file && node.name === 'img' && PICTURE_TYPE.test(file.mimeType))
      return [this.#picture(node.attribs, this.#place(file))];
    if (file) {
      const label = (alt || textContent(node)).trim();
      return [...(label && label !== file.name ? [new Text(`${label} `)] : []), this.#attachment(file)];
    }
    if (node.name === 'a' && !/^(?:name|resource):/.test(url)) return undefined;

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
        : 'Give a picture as a data: address. Files can be attached only to a new page.',
    );
  }

  /** The files that the body did not mention, for the end of the page. */
  unplaced(): Element[] {
    return (this.#files ?? [])
      .filter((file) => !this.#placed.has(file))
      .map((file) =>
        PICTURE_TYPE.test(file.mimeType)
          ? this.#picture({ alt: file.name }, this.#place(file))
          : this.#attachment(file),
      );
  }

  #partName(file: NewFile): string {
    return `file${this.#files!.indexOf(file) + 1}`;
  }

  #place(file: NewFile): string {
    this.#placed.add(file);
    return `name:${this.#partName(file)}`;
  }

  #attachment(file: NewFile): Element {
    return element('object', { data: this.#place(file), 'data-attachment': file.name, type: file.mimeType });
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
