import type { ChildNode } from 'domhandler';
import type { MarkdownIt } from 'markdown-it';
import { Failure } from '../../core/failure.ts';
import { limits, tooLarge } from '../../core/limits.ts';
import { cleanFragment } from './fragment-input.ts';
import { toInputBlocks } from './input-html.ts';
import { loadMarkdown } from './markdown-input.ts';
import type { Media } from './media.ts';

/** What a caller wants written: exactly one of the two. */
export interface Body {
  markdown?: string;
  htmlFragment?: string;
}

export function checkWriteSize(bytes: number): void {
  if (bytes > limits.writeBytes) {
    throw tooLarge('What is to be written', limits.writeBytes, 'Write it in several smaller parts.');
  }
}

export const blocksFrom = (
  source: string,
  { markdown, media }: { markdown: MarkdownIt; media: Media },
): ChildNode[] => toInputBlocks(markdown.render(source, { notes: media.notes }), media);

/** The body as the blocks of OneNote's input HTML. */
export async function readBody({ markdown, htmlFragment }: Body, media: Media): Promise<ChildNode[]> {
  const source = markdown ?? htmlFragment;
  if (source === undefined || (markdown !== undefined && htmlFragment !== undefined)) {
    throw new Failure(
      'bad_input',
      source === undefined
        ? 'Neither markdown nor htmlFragment was given.'
        : 'Both markdown and htmlFragment were given.',
      'Pass exactly one of them.',
    );
  }
  checkWriteSize(Buffer.byteLength(source));
  const text = source.replace(/^\uFEFF/, '');
  if (markdown === undefined) return toInputBlocks(await cleanFragment(text, media.notes), media);
  return blocksFrom(text, { markdown: await loadMarkdown(), media });
}
