import { joinNotes } from '../../core/notes.ts';
import { renderPage } from '../../page/render.ts';
import { colorRemarks } from '../colors.ts';
import { withColorsMarked } from '../html-colors.ts';
import { escaped, heading, joinBlocks, run } from '../markdown.ts';
import { encodingRemark } from '../text.ts';
import type { TextReading } from '../types.ts';

export interface Message {
  subject: string | undefined;
  /** Such as From, To and Date. */
  headers: Record<string, string | undefined>;
  html: string | undefined;
  text: string | undefined;
  attachments: string[];
}

export const mailbox = (name: string | undefined, address: string | undefined): string =>
  name && address && name !== address ? `${name} (${address})` : name || address || '';

/** The HTML is preferred, since the plain text beside it has lost its tables and what was struck out. */
export function messageReading({ subject, headers, html, text, attachments }: Message): TextReading {
  const lines = Object.entries({ ...headers, Attachments: attachments.join(', ') }).flatMap(([name, value]) =>
    value ? `- ${name}: ${escaped(value.replace(/\s+/g, ' '))}` : [],
  );
  const body =
    (html && renderPage(withColorsMarked(html), 'markdown').content) ||
    (text ?? '').replaceAll('\r\n', '\n').trim();
  const markdown = joinBlocks([subject ? heading(1, [[run(subject)]]) : '', lines.join('\n'), body]);
  const note = joinNotes(
    body === '' && 'The message has no text that can be read. If it is encrypted, open it in a mail program.',
    attachments.length > 0 &&
      'Its attachments are named, not read. Save one as a file of its own to read it.',
    ...colorRemarks(markdown),
    encodingRemark(markdown),
  );
  return { kind: 'text', markdown, note };
}
