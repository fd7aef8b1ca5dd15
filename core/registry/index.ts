// What code outside core/ may use.
export { REFUSAL_CATEGORIES } from '../checks/list';
export { resultSettings, type AnswersForm } from '../forms/answersForm';
export { COMPARISONS } from '../forms/comparison';
export { pathSteps } from '../forms/fieldPath';
export {
	policyAdditions,
	type LimitForm,
	type PolicyAdditions,
	type PolicyForm,
	type RuleForm,
} from '../forms/policyForm';
export { inFormWords, keyedOnce, keyParts, toolsDocument, type ToolForm } from '../forms/toolsForm';
export { feedback } from '../proposal/feedback';
export { readProposals, type ReadOptions } from '../proposal/readProposals';
export { malformed, tooLarge } from '../proposal/refusals';
export { parseStrictJson } from '../proposal/strictJson';
export { DEFAULT_SIZE_LIMITS, type Proposal, type SizeLimits } from '../proposal/types';
export { compileRegistry, LARGEST_SIZES } from './compileRegistry';
export { coverage, coverageMarkdown, gapsOf } from './coverage';
export { findTool, ownToolName } from './findTool';
export { lintRegistry, type Finding } from './lintRegistry';
export { loadRegistry } from './loadRegistry';
export { loadUsableTools } from './loadUsableTools';
export { readingFor } from './readingFor';
export { refuseLikelyMistakes } from './refuseLikelyMistakes';
export { settledFile } from './settledFile';
export { runsOnce, type Registry, type Tool } from './types';
export {
	exportTools,
	portableTool,
	type ExportedTool,
	type ExportFormat,
} from '../schema/exportTools';
export { fromClock, isTimeZone, toClock } from '../base/localTime';
export { withoutChoices } from '../schema/withoutChoices';
export { forMessageNode } from '../schema/forMessageNode';
export { SCHEMA_RULES } from '../schema/lintSchema';
