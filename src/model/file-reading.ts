import type { PageContent } from './model.ts';

/** What only a page's section file has. It stays with the page when Graph's content replaces the file's. */
export interface FileReading {
  /** OneNote's reading of the handwriting, a line of writing at a time, and the shape of the ink that it read. */
  lines: string[];
  inkShape: string | null;
  /** OneNote's reading of each picture. */
  pictureTexts: string[];
  attachments: { id: string; name: string; mimeType: string }[];
  /** Graph's resource ids whose bytes are known to be those of a resource in the file. */
  aliases: Record<string, string>;
  /** Sentences on what the page holds and the content made from the file lacks. */
  warnings: string[];
}

export interface RecognisedInk {
  /** In reading order. */
  words: string[];
  text: string;
  /** Says whose reading it is, and whether the ink has changed since. Null if there is none. */
  note: string | null;
}

/** OneNote's own reading of a page's handwriting, from its section file or else from the ink itself. */
export function recognisedInk(
  { fromFile }: PageContent,
  ink: { shape: string; words: string[] },
): RecognisedInk {
  const text = fromFile?.lines.join('\n') || ink.words.join(' ');
  if (!text) return { words: [], text, note: null };
  const isOutOfDate = fromFile?.lines.length && fromFile.inkShape !== ink.shape;
  const note = `OneNote's automatic reading of the handwriting, which can be wrong.${isOutOfDate ? ' It is out of date: the ink has changed since.' : ''}`;
  return { words: fromFile?.lines.length ? text.split(/\s+/) : ink.words, text, note };
}

/** What OneNote read in the page's pictures, as far as Graph's content does not have it already. */
export const extraPictureTexts = ({ fromFile, origin }: PageContent, known: string): string[] =>
  origin === 'file' ? [] : (fromFile?.pictureTexts.filter((text) => !known.includes(text)) ?? []);

/** Resources that came in a section file have ids that Graph does not know. */
export const isFileResource = (id: string): boolean => id.startsWith('file-');

/** The key of a page that was first seen in a section file. A copied section keeps its pages' GUIDs, so it holds both. */
export const filePageKey = (guid: string, sectionId: string): string => `file-${guid}-${sectionId}`;

export function parseFilePageKey(key: string): { guid: string; sectionId: string } | undefined {
  const [, guid, sectionId] = /^file-([\da-f-]{36})-(.+)$/.exec(key) ?? [];
  return guid && sectionId ? { guid, sectionId } : undefined;
}
