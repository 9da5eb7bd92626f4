/** Maths is written as TeX text, exactly as it was typed. */
import { Text, type Document } from 'domhandler';
import { findAll, replaceElement } from 'domutils';
import type { StateBlock, StateInline } from 'markdown-it';
import { toLatex } from '../maths.ts';
import { objectIn } from '../paragraph.ts';
import { displayMathsEnd, INLINE_MATHS, MOST_FORMULA_LINES } from '../typed-maths.ts';
import type { MarkdownEnv } from './markdown-input.ts';

const FORMULA = new RegExp(INLINE_MATHS, 'y');
const AS_TEXT = 'Maths was written as TeX text: OneNote takes no equations from an app.';

export function inlineMaths(state: StateInline, silent: boolean): boolean {
  FORMULA.lastIndex = state.pos;
  const formula = FORMULA.exec(state.src)?.[0];
  if (!formula || state.pos + formula.length > state.posMax) return false;
  state.pos += formula.length;
  if (silent) return true;
  for (const [index, line] of formula.split('\n').entries()) {
    if (index > 0) state.push('softbreak', 'br', 0);
    state.pending += line;
  }
  (state.env as MarkdownEnv).notes?.add(AS_TEXT);
  return true;
}

/** A formula of several lines, any of which could pass for a list item or a heading's underline. */
export function displayMaths(state: StateBlock, start: number, limit: number, silent: boolean): boolean {
  const textOf = (line: number): string => state.src.slice(state.bMarks[line], state.eMarks[line]).trim();
  const end = displayMathsEnd(textOf(start));
  if (!end) return false;
  const lines = [textOf(start)];
  do {
    const next = start + lines.length;
    if (
      next >= Math.min(limit, start + MOST_FORMULA_LINES) ||
      state.isEmpty(next) ||
      state.sCount[next]! < state.blkIndent
    )
      return false;
    lines.push(textOf(next));
  } while (!lines.at(-1)!.endsWith(end));
  if (silent) return true;

  state.line = start + lines.length;
  state.push('paragraph_open', 'p', 1);
  const content = lines.join('\n').replace(/[!-/:-@[-`{-~]/g, '\\$&');
  Object.assign(state.push('inline', '', 0), { content, children: [] });
  state.push('paragraph_close', 'p', -1);
  (state.env as MarkdownEnv).notes?.add(AS_TEXT);
  return true;
}

/** Puts TeX in the place of each MathML equation, which Graph would drop. False if there is none. */
export function equationsAsText(document: Document, notes: Set<string>): boolean {
  const equations = findAll((node) => objectIn(node)?.kind === 'maths', document.children);
  for (const equation of equations) replaceElement(equation, new Text(`$${toLatex(equation)}$`));
  if (equations.length > 0) notes.add(AS_TEXT);
  return equations.length > 0;
}

/** The stretches of `text` that are formulas. */
export const formulasIn = (text: string): { start: number; end: number }[] =>
  [...text.matchAll(new RegExp(INLINE_MATHS, 'g'))].map(({ 0: formula, index }) => ({
    start: index,
    end: index + formula.length,
  }));
