import { documentType } from '../documents/file-type.ts';
import type { Item } from './model.ts';

/** In a drive, a notebook is a package and its sections are files that only OneNote can open. */
export function notebookAdvice({ kind, name, mimeType }: Item): string | null {
  const section = kind !== 'folder' && documentType(name, mimeType) === 'onenote';
  if (kind !== 'package' && !section) return null;
  return "Read a notebook's pages with the OneNote tools: list_notebooks (onenote__list_notebooks on the read-only connector) takes the notebook's webUrl as url, and search_pages finds pages by their words.";
}
