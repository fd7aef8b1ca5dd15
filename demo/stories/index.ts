import type { Story } from '../story';
import { approvalInbox } from './approvalInbox';
import { auditReport } from './auditReport';
import { customerOperations } from './customerOperations';
import { mcpServer } from './mcpServer';
import { orderAgent } from './orderAgent';
import { reconciliation } from './reconciliation';
import { refund } from './refund';
import { replyCheck } from './replyCheck';
import { supportChat } from './supportChat';

/** The audit report comes last, so that it has the others to report on. */
export const stories: Story[] = [
	refund,
	approvalInbox,
	orderAgent,
	supportChat,
	mcpServer,
	customerOperations,
	replyCheck,
	reconciliation,
	auditReport,
];
