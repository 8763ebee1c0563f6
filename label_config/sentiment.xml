<View>
  <Text name="text" value="$text"/>
  <Choices name="label" toName="text" showInline="true">
    <Choice value="Positive" hint="Pleased, thankful or recommending"/>
    <Choice value="Neutral" hint="A question or a plain fact"/>
    <Choice value="Negative" hint="Annoyed, disappointed or complaining"/>
  </Choices>
  <Style>.htx-highlight {background-color: #ffc40055 !important}</Style>
  <Choices name="rulemill_why_text" toName="text" perRegion="true" visibleWhen="choice-selected" whenTagName="label" whenChoiceValue="rulemill-never"><Choice value="evidence"/><Choice value="unused"/></Choices>
</View>
