import { Text, type Element } from 'domhandler';
import { Failure } from '../../core/failure.ts';
import { LETTERS } from '../list-markers.ts';
import { toMarkdown } from '../markdown.ts';
import { SOFT_BREAK } from '../paragraph.ts';
import { tagLabel } from '../tags.ts';
import type { Editor } from './changes.ts';
import { itemLedBy } from './elements.ts';
import { endsBlock, fold, startsBlock, type Match } from './find.ts';
import { toInputInlines } from './input-html.ts';
import { isLetteredLike, withNumbers } from './lettered-lists.ts';
import { spliceFor, type Splice } from './splice.ts';
import { copiedWords, textOf, wordsIn } from './words.ts';

const BLOCK_MARKER = /^(?:#{1,6} |> |(?:[-*+]|\d+[.)]) (?:\[[ xX]\] )?|\[[ xX]\] |```|\|(?=.*\n))/;
const NEXT_BLOCK = /\n\s*\n|\n(?= *(?:#{1,6} |> |[-*+] |\d+[.)] |```))/;
const NEXT_BLOCK_OR_LETTER = new RegExp(`${NEXT_BLOCK.source}|\\n(?= *${LETTERS}\\. )`);

const markerKind = (text: string) =>
  BLOCK_MARKER.exec(text)?.[0]
    .replace(/^(?:[-*+]|\d+[.)]) /, '- ')
    .replace(/^\[/, '- [')
    .toLowerCase();

export interface Replacement {
  /** Without one, the block goes. */
  splice?: Splice;
  /** Markdown for after the block. */
  following?: string;
}

/** What it means to put the Markdown `given` in the place of `match`, which `find` led to. */
export function replacementOf(
  { find, given }: { find: string; given: string },
  match: Match,
  holder: Element,
  { markdown, media }: Editor,
): Replacement {
  const { paragraph, found } = match;
  const isWhole = startsBlock(match) && endsBlock(match);
  if (isWhole && !given.trim()) return {};

  const typed = wordsIn([new Text(found)]);
  const isLiteral = found.trim() === find.trim();
  const literally = (code: string) => ({
    splice: spliceFor(match, typed, [new Text(code.replace(/\r?\n/g, SOFT_BREAK))]),
  });
  if (paragraph.role === 'code') return literally(given.replace(/^```.*\n([^]*)\n```\s*$/, '$1'));
  if (isLiteral && isInCodeSpan(match) && !given.includes('`')) return literally(given);

  const copied = copiedWords(find, markdown);
  let source = isLiteral && textOf(copied) !== found.trim() ? withWordsEscaped(given, found) : given;
  const item = itemLedBy(holder);
  if (item && startsBlock(match)) {
    source = source.trimStart();
    const repeatsLetter = isLetteredLike(source, item) && !isLetteredLike(match.text.trim(), item);
    if (repeatsLetter) source = withNumbers(source);
  }
  const marker = startsBlock(match) && !BLOCK_MARKER.test(match.text.trim()) ? markerKind(source) : undefined;
  if (marker && marker === (markerKind(toMarkdown([paragraph])) ?? (item && '- '))) {
    source = source.replace(BLOCK_MARKER, '');
  } else if (marker && isWhole && !/^\d.*$/.test(source)) {
    if (!item && paragraph.tags.length === 0) return { following: source };
    throw new Failure(
      'bad_input',
      'Nothing was changed: the replacement would turn a list item or a tagged paragraph into another kind of block.',
      'Give only its new words. To tick it use set_todo; to change its kind, insert the new block and remove this one.',
    );
  }

  const nextBlock = endsBlock(match) ? (item ? NEXT_BLOCK_OR_LETTER : NEXT_BLOCK).exec(source) : null;
  let words = source.slice(0, nextBlock?.index).replace(/\r?\n$|\r$/, '');
  // The label only shows the tags, which stay.
  const label = tagLabel(paragraph.tags);
  if (label && words.endsWith(label)) words = words.slice(0, -label.length);
  const following = nextBlock ? source.slice(nextBlock.index + nextBlock[0].length).trimEnd() : undefined;
  const nodes = toInputInlines(markdown.renderInline(words), media);
  return { splice: spliceFor(match, isLiteral ? typed : copied, nodes), following };
}

function isInCodeSpan({ paragraph, found }: Match): boolean {
  return paragraph.lines
    .flat()
    .some((run) => run.kind === 'text' && run.marks.includes('code') && fold(run.text).includes(fold(found)));
}

/** Where the page itself says `__init__`, a replacement that repeats it does not mean bold. */
function withWordsEscaped(source: string, typed: string): string {
  const words = new Set(typed.split(/\s+/));
  return source.replace(/\S+/g, (word) => (words.has(word) ? word.replace(/[*_~`\\<&[\]]/g, '\\$&') : word));
}
