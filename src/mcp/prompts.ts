const LONGEST_ARGUMENT = 500;

interface PromptArgument {
  name: string;
  description: string;
  required?: true;
}

/** A task that a person picks from their client's menu. Its text becomes their message to the model. */
export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: PromptArgument[];
  /** An argument that was left blank is absent from `given`. */
  text(given: Partial<Record<string, string>>): string;
}

type PromptResult = {
  description: string;
  messages: { role: 'user'; content: { type: 'text'; text: string } }[];
};

export const listedPrompts = (prompts: Prompt[]): Omit<Prompt, 'text'>[] =>
  prompts.map(({ name, title, description, arguments: args }) => ({
    name,
    title,
    description,
    arguments: args,
  }));

/** The answer to `prompts/get`. `refusal` makes the SDK's own error for invalid parameters. */
export function getPrompt(
  prompts: Prompt[],
  { name, arguments: args = {} }: { name: string; arguments?: Record<string, string> | undefined },
  refusal: (message: string) => Error,
): PromptResult {
  const prompt = prompts.find((each) => each.name === name);
  if (!prompt) {
    const quoted = JSON.stringify(name.slice(0, 64));
    throw refusal(`There is no prompt named ${quoted} here. prompts/list names those that exist.`);
  }
  const given: Record<string, string> = {};
  for (const { name: argument, required } of prompt.arguments) {
    const value = args[argument]?.trim();
    if (required && !value) throw refusal(`${name} needs the argument ${argument}.`);
    if (value && value.length > LONGEST_ARGUMENT)
      throw refusal(`${argument} is longer than the limit of ${LONGEST_ARGUMENT} characters.`);
    if (value) given[argument] = value;
  }
  return {
    description: prompt.description,
    messages: [{ role: 'user', content: { type: 'text', text: prompt.text(given) } }],
  };
}
