package analysis

import (
	"laltweb/internal/budget"
	"laltweb/internal/storage"
)

// Resources are what an analysis may use besides the processors.
type Resources struct {
	// Cache may be nil.
	Cache *storage.Cache
	// Memory is the account for tables that grow with the data.
	Memory *budget.Account
	// BlockTokens lets tests force fragments.
	BlockTokens int64
}
