package chat

import "bytes"

// A Role says whose turn it is.
type Role uint8

// The roles. Templates have several names for a tool's turn, and each is kept.
const (
	None Role = iota // the tokens before the first turn
	System
	Developer
	User
	Assistant
	Tool
	IPython
	Function
	Other // a header that is cut off, or names none of the above
	// RoleCount is the length of an array with a place for each role.
	RoleCount
)

var roleNames = [RoleCount]string{"none", "system", "developer", "user", "assistant", "tool", "ipython", "function", "other"}

// String returns the role's name in the API.
func (r Role) String() string { return roleNames[r] }

// MarshalText returns the role's name in the API.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// IsPrompt reports whether the role is one that a mask for fine-tuning hides.
func (r Role) IsPrompt() bool { return r == System || r == Developer || r == User }

func roleNamed(name []byte) Role {
	switch string(name) {
	case "system":
		return System
	case "developer":
		return Developer
	case "user", "human":
		return User
	case "assistant", "model", "assistant_tool_call":
		return Assistant
	case "tool", "tool_response":
		return Tool
	case "ipython":
		return IPython
	case "function":
		return Function
	}
	if bytes.HasPrefix(name, []byte("functions.")) { // gpt-oss names a tool's turn after the tool.
		return Tool
	}
	return Other
}
