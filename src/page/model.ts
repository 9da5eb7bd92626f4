import type { ChildNode, Element } from 'domhandler';

export interface PageModel {
  title: string;
  /** In reading order. */
  outlines: Outline[];
}

/** A box of content on the page. A picture or file that floats by itself is one too. */
export interface Outline {
  id: string | null;
  /** In page pixels; null for content that Graph sends without a position. */
  place: { left: number; top: number; width: number } | null;
  blocks: Block[];
  source: ChildNode[];
}

export type Block = Paragraph | List | Table | Gap;

export interface Paragraph {
  kind: 'paragraph';
  id: string | null;
  role: 'body' | 'heading' | 'code';
  /** 1 to 6 for a heading, otherwise 0. */
  level: number;
  quoted: boolean;
  tags: Tag[];
  /** Parted by soft breaks, with the white space that was typed. */
  lines: Inline[][];
  /** In pixels. */
  fontSize: number;
  /** The nearest block element: the paragraph's own, or the item or cell in which its text stands bare. */
  container: Element;
  /** The text nodes, breaks, pictures and so on that it was read from. */
  leaves: ChildNode[];
}

export interface List {
  kind: 'list';
  id: string | null;
  items: ListItem[];
}

export interface ListItem {
  id: string | null;
  /** Such as "- ", "3. " or "iv. ". */
  marker: string;
  blocks: Block[];
}

export interface Table {
  kind: 'table';
  id: string | null;
  bordered: boolean;
  rows: Cell[][];
}

export interface Cell {
  align: 'center' | 'right' | null;
  blocks: Block[];
}

/** Blank lines. */
export interface Gap {
  kind: 'gap';
  lines: number;
}

export interface Tag {
  name: string;
  /** Null unless the tag is a check box. */
  done: boolean | null;
}

export type Mark = 'bold' | 'italic' | 'strike' | 'underline' | 'highlight' | 'sup' | 'sub' | 'code';

export interface TextRun {
  kind: 'text';
  text: string;
  marks: readonly Mark[];
  href: string | null;
}

export interface Resource {
  id: string;
  kind: 'image' | 'file';
  name: string | null;
  mimeType: string | null;
}

export type Inline = TextRun | InlineObject;

export type InlineObject =
  | {
      kind: 'picture';
      alt: string;
      url: string | null;
      href: string | null;
      width: number;
      height: number;
      resource: Resource | null;
    }
  | { kind: 'file'; name: string; resource: Resource | null }
  | { kind: 'embed'; url: string; height: number }
  | { kind: 'maths'; element: Element }
  | { kind: 'handwriting' }
  | { kind: 'unexported' };

/** Every paragraph in reading order, however deep in lists and tables. */
export function paragraphsOf(blocks: Block[], found: Paragraph[] = []): Paragraph[] {
  for (const block of blocks) {
    if (block.kind === 'paragraph') found.push(block);
    else if (block.kind === 'list') for (const item of block.items) paragraphsOf(item.blocks, found);
    else if (block.kind === 'table') for (const cell of block.rows.flat()) paragraphsOf(cell.blocks, found);
  }
  return found;
}

export const blocksOf = (page: PageModel): Block[] => page.outlines.flatMap((outline) => outline.blocks);

export const isVisible = (inline: Inline): boolean => inline.kind !== 'text' || /\S/.test(inline.text);
