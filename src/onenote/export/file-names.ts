import { posix } from 'node:path';

/** What Windows forbids, what Obsidian reads as part of a link, and what reorders or hides text. */
const UNSAFE = /[<>:"/\\|?*#^[\]\p{Cc}\u200B\u200E\u200F\u202A-\u202E\u2066-\u2069\uFEFF\p{NChar}]/gu;
/** Windows takes these for devices, whatever extension follows. */
const RESERVED = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])(?= *(?:\.|$))/i;

/** Windows allows a path 260 characters. The rest is left for the folder that holds the export. */
const PATH_CHARACTERS = 200;
const NAME_CHARACTERS = { least: 20, most: 100 };
/** File systems allow 255, and a number and an extension may follow. */
const NAME_BYTES = 200;

const graphemes = new Intl.Segmenter();

/** A name for something in `folder` that is allowed on every system and can be linked to. */
export function safeName(wanted: string, folder: string): string {
  const plain = wanted.toWellFormed().normalize().replace(UNSAFE, ' ').replace(/\s+/g, ' ');
  // A leading dot would hide the file, and Windows drops trailing ones.
  const name = shortened(plain.replace(/^[. ]+/, ''), roomIn(folder)).replace(/[. ]+$/, '');
  return name.replace(RESERVED, '$&_') || 'Untitled';
}

/** As `safeName`, but an extension survives. */
export function safeFileName(wanted: string, folder: string): string {
  const [extension = ''] = /\.[\p{L}\p{N}]{1,12}(?=[. ]*$)/u.exec(wanted) ?? [];
  return safeName(extension ? wanted.slice(0, wanted.lastIndexOf(extension)) : wanted, folder) + extension;
}

/** A name takes at most half of what is left of the path, so that there is room for what lies below it. */
function roomIn(folder: string): number {
  const half = Math.floor((PATH_CHARACTERS - folder.length) / 2);
  return Math.min(NAME_CHARACTERS.most, Math.max(NAME_CHARACTERS.least, half));
}

function shortened(name: string, characters: number): string {
  let kept = '';
  for (const { segment } of graphemes.segment(name)) {
    const longer = kept + segment;
    if (longer.length > characters || Buffer.byteLength(longer.normalize('NFD')) > NAME_BYTES) break;
    kept = longer;
  }
  return kept;
}

/** `name`, then `name (2)` and so on. */
export function* numbered(name: string): Generator<string, never> {
  yield name;
  for (let number = 2; ; number++) yield `${name} (${number})`;
}

export const withoutNumber = (name: string): string => name.replace(/ \(\d+\)$/, '');

/** Obsidian decodes a link with `decodeURI`, so no more is encoded than Markdown needs. */
export function relativeLink(fromFile: string, toFile: string): string {
  const path = posix.relative(posix.dirname(`/${fromFile}`), `/${toFile}`);
  const encoded = path.replace(/[% ()]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return encoded.startsWith('../') ? encoded : `./${encoded}`;
}
