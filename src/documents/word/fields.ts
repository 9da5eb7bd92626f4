import type { Element } from 'domhandler';
import { fromSymbolFont } from '../../core/symbol-fonts.ts';
import { attribute, child, children, first } from '../office/xml.ts';
import { isOn, setting } from './styles.ts';

/** A field is a code, and then the result that Word last worked out from it. */
export interface Field {
  code: string;
  /** The settings of a field in a form. */
  form?: Element | undefined;
  hasResult: boolean;
}

export const linkOf = ({ code }: Field): string | undefined =>
  /^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\]+))/i.exec(code)?.slice(1).find(Boolean);

const checkBox = (isChecked: boolean | undefined): string => (isChecked ? '☑' : '☐');

/** What Word shows for the fields that store no result. */
export function valueOf({ code, form, hasResult }: Field): string {
  const box = child(form, 'checkBox');
  if (box) return checkBox(isOn('checked', box) ?? isOn('default', box));
  const list = child(form, 'ddList');
  if (list) {
    const chosen = Number(setting(list, 'result') ?? setting(list, 'default') ?? 0);
    return attribute(children(list, 'listEntry')[chosen], 'val') ?? '';
  }
  if (hasResult) return '';
  const [, number] = /^\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})/i.exec(code) ?? [];
  if (number)
    return fromSymbolFont(
      /\\f\s*"?([^"\\]+)/.exec(code)?.[1]?.trim() ?? '',
      String.fromCharCode(Number(number)),
    );
  return /^\s*MACROBUTTON\s+\S+\s+(.*)/i.exec(code)?.[1] ?? '';
}

/** What a content control shows in place of its content, if anything. Its prompt is not an answer. */
export function answerOf(control: Element): string | undefined {
  const properties = child(control, 'sdtPr');
  const box = child(properties, 'checkbox');
  if (box) return checkBox(isOn('checked', box));
  if (isOn('showingPlcHdr', properties)) return undefined;
  const list = child(properties, 'dropDownList') ?? child(properties, 'comboBox');
  const value = attribute(list, 'lastValue');
  if (value === undefined || first(child(control, 'sdtContent'), 't')) return undefined;
  return (
    attribute(
      children(list).find((item) => attribute(item, 'value') === value),
      'displayText',
    ) ?? value
  );
}

export const showsPrompt = (control: Element | undefined): boolean =>
  isOn('showingPlcHdr', child(control, 'sdtPr')) === true && !child(child(control, 'sdtPr'), 'checkbox');
